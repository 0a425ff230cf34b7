// A rough count of work, in scalar instructions, to choose between vectors and the plain loop.
#include "writer.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace kport {
namespace {

constexpr double unknown_iterations = 12, misprediction = 4, most_instructions = 800;
constexpr unsigned most_registers = 12;
constexpr uint64_t most_private_bytes = 256 << 10;

struct Cost {
    double scalar, vector;
};

unsigned bits_of(const Instruction &i) {
    Type *type = isa<StoreInst, CmpInst>(i) ? i.getOperand(0)->getType() : i.getType();
    return type->isPointerTy() ? 64 : std::max(type->getScalarSizeInBits(), 8U);
}

class Estimate {
  public:
    Estimate(const Body &analysed, unsigned lanes, ScalarEvolution &scev)
        : body(analysed), shapes(body, lanes), width(lanes), evolution(scev) {
        for (BasicBlock *block : body.flow.order) {
            weights[block] = weight_of(block);
            if (lanes_part(block) || masked.contains(shapes.leader(block)) ||
                (shapes.leader(block) == block && masked.contains(body.flow[block].parent)))
                masked.insert(block);
        }
    }

    Cost total() const {
        Cost sum{0, 0};
        for (BasicBlock *block : body.flow.order) {
            const Cost weight = weights.lookup(block);
            const double gain = gain_from_llvm(*body.flow.loops.getLoopFor(block));
            for (const Instruction &i : *block) {
                const Cost cost = cost_of(i);
                sum.scalar += weight.scalar * cost.scalar / gain;
                sum.vector += is_contained(body.own_loops, block) ? weight.scalar * cost.scalar / gain : weight.vector * cost.vector / width;
            }
        }
        return sum;
    }

    // Of the code, in instructions.
    double size() const {
        double sum = 0;
        for (BasicBlock *block : body.flow.order)
            for (const Instruction &i : *block)
                sum += isa<CallInst>(i) ? 2 * registers(i) : cost_of(i).vector;
        return sum;
    }

    bool takes_slots() const {
        return any_of(body.flow.order, [&](const BasicBlock *block) {
            return any_of(*block, [&](const Instruction &i) { return isa<CallInst>(i) && !i.use_empty() && lanes_combine(shapes, cast<CallInst>(i)); });
        });
    }

    // Of most of the work.
    unsigned lane_bits() const {
        double work[4] = {}; // by size, from bytes on
        for (BasicBlock *block : body.flow.order)
            for (const Instruction &i : *block)
                if (shapes[&i].varies && !isa<GetElementPtrInst, SExtInst, ZExtInst>(i) && !i.isTerminator())
                    work[std::min(Log2_32_Ceil(bits_of(i)) - 3, 3U)] += weights.lookup(block).vector;
        double narrower = 0;
        for (unsigned size = 0; size < 3; size++)
            if (narrower += work[size]; narrower > 0 ? 2 * narrower >= work[0] + work[1] + work[2] + work[3] : size == 2 && !work[3])
                return 8 << size;
        return 64;
    }

    // The most vectors that an inner loop keeps from iteration to iteration.
    unsigned pressure() const {
        size_t most = 0;
        const auto loops = body.flow.loop.getLoopsInPreorder();
        for (const Loop *loop : drop_begin(loops)) {
            SmallPtrSet<const Value *, 16> kept;
            for (BasicBlock *block : loop->blocks())
                for (const Instruction &i : *block)
                    for (const Value *operand : i.operands())
                        if (shapes[operand].varies &&
                            (loop->isLoopInvariant(operand)
                                 ? !isa<PHINode>(i)
                                 : isa<PHINode>(operand) &&
                                       cast<PHINode>(operand)->getParent() == loop->getHeader()))
                            kept.insert(operand);
            most = std::max<size_t>(most, kept.size());
        }
        return static_cast<unsigned>(most);
    }

  private:
    const Body &body;
    const Shapes shapes;
    const double width;
    ScalarEvolution &evolution;
    DenseMap<const BasicBlock *, Cost> weights;
    SmallPtrSet<const BasicBlock *, 16> masked;

    // A test such as `i < n` is the same for the lanes of nearly every vector.
    bool lanes_part(const BasicBlock *block) const {
        const BasicBlock *from = block->getUniquePredecessor();
        return shapes.arrival(block) == Arrival::some &&
               (!from || shapes.is_join(block) || shapes[from->getTerminator()->getOperand(0)].varies);
    }

    // How often a block runs. A vector runs it if any lane does, and a loop until the last lane is done.
    Cost weight_of(BasicBlock *block) const {
        const Flow &flow = body.flow;
        BasicBlock *parent = flow[block].parent;
        if (!parent)
            return {1, 1};
        const Cost outer =
            weights.lookup(is_contained(flow[parent].after_loop, block) ? flow[parent].parent : parent);
        if (flow.heads_inner_loop(block)) {
            const unsigned count = evolution.getSmallConstantTripCount(flow.loops.getLoopFor(block));
            const double iterations = count ? std::min(count, 64U) : unknown_iterations;
            return {outer.scalar * iterations, outer.vector * iterations * (lanes_part(block) ? 1.5 : 1)};
        }
        if (shapes.arrival(block) == Arrival::all)
            return outer;
        if (is_unlikely(block))
            return {outer.scalar / 1000, outer.vector / 1000};
        return {outer.scalar * 0.6, outer.vector * (lanes_part(block) ? 0.8 : 0.6)};
    }

    static bool is_unlikely(const BasicBlock *block) {
        const BasicBlock *from = block->getSinglePredecessor();
        SmallVector<uint32_t, 2> odds;
        if (!from || !extractBranchWeights(*from->getTerminator(), odds) || odds.size() != 2)
            return false;
        const bool is_second = from->getTerminator()->getSuccessor(1) == block;
        return odds[is_second] < odds[!is_second] / 100;
    }

    // Left alone, an inner loop along an array gets LLVM's vectors.
    double gain_from_llvm(Loop &loop) const {
        if (&loop == &body.flow.loop || !suits_llvm_alone(loop, evolution))
            return 1;
        const unsigned count = evolution.getSmallConstantTripCount(&loop);
        return body.machine.bits / (count && count < 32 ? 128.0 : 48.0);
    }

    double registers(const Instruction &i) const {
        return std::max(1.0, width * bits_of(i) / body.machine.bits);
    }

    Cost cost_of(const Instruction &i) const {
        if (is_hint(i) || i.isTerminator())
            return i.isTerminator() && i.getNumSuccessors() > 1 && shapes[i.getOperand(0)].varies
                       ? Cost{1 + misprediction, 4 + 2 * misprediction}
                       : Cost{0.5, 0.5};
        // Floats that are added in order set the pace either way.
        if (body.serial.contains(const_cast<Instruction *>(&i)))
            return isa<FPMathOperator>(i) && !isa<PHINode>(i) ? Cost{24, 25 * width} : Cost{1, 1.5 * width};
        if (isa<LoadInst, StoreInst>(i) && !i.isVolatile() && !i.isAtomic())
            return {waits_for_memory(i) ? 2.0 : 1.0, cost_of_access(i)};
        if (isa<PHINode>(i))
            return {0, shapes.is_join(i.getParent()) ? 2 * registers(i) : 0};
        if (isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, FreezeInst, BitCastInst>(i))
            return {0.2, isa<GetElementPtrInst>(i) || !shapes[&i].varies ? 0.2 : registers(i) / 2};
        const double scalar = i.isIntDivRem() ? 8 : 1;
        if (!shapes[&i].varies)
            return {scalar, shapes[&i].is_guess ? 3 * scalar : scalar};
        if (const auto *call = dyn_cast<CallInst>(&i))
            return cost_of_call(*call);
        return cost_of_arithmetic(i);
    }

    // As in a search, where a vector has many loads on their way at once.
    bool waits_for_memory(const Instruction &access) const {
        return isa<LoadInst>(access) && shapes[access.getOperand(0)].varies &&
               body.flow.loops.getLoopFor(access.getParent()) != &body.flow.loop;
    }

    double cost_of_access(const Instruction &access) const {
        const Value *pointer = getLoadStorePointerOperand(&access);
        const Shape place = shapes[pointer];
        const bool is_store = isa<StoreInst>(access), is_masked = masked.contains(access.getParent());
        if (shapes.is_private(pointer) && !place.varies)
            return registers(access) * (is_masked && is_store ? 3 : 1);
        if (!place.varies && (!place.stride || std::abs(place.stride) == size_of(access)))
            return place.stride ? registers(access) * (is_masked ? 2 : 1) : 1;
        if (goes_by_rows(shapes, access))
            return 12 + 8 * registers(access);
        const Group *group = body.group_of(access);
        if (group && group->front().access != &access)
            return 0;
        double sum = 0;
        bool needs_addresses = false;
        for (const Piece &piece : pieces_of(group ? *group : Group{{const_cast<Instruction *>(&access), 0}}, place, is_masked, body.machine)) {
            const auto fields = static_cast<double>(piece.fields.size());
            needs_addresses |= !piece.step;
            sum += piece.step ? registers(access) * (piece.step + fields * (piece.step - 1))
                              : width * (is_store ? 2 : 1.5) + (fields > 1 ? 2 * fields * registers(access) : 0);
        }
        return sum + (needs_addresses && place.varies ? width * 0.8 : 0) + (needs_addresses && is_masked ? 10 : 0);
    }

    Cost cost_of_call(const CallInst &call) const {
        if (lanes_combine(shapes, call))
            return {25, is_contained(body.totals, &call) ? registers(call) : 25 + 8 * registers(call)};
        if (!has_vector_form(call, shapes.width))
            return {25, 28 * width};
        if (call.getIntrinsicID() == Intrinsic::sqrt)
            return {8, 10 * registers(call)};
        if (call.hasFnAttr("vector-function-abi-variant"))
            return {30, 40 * registers(call)};
        return {call.getIntrinsicID() == Intrinsic::fmuladd ? 1.5 : 1, 1.5 * registers(call)};
    }

    Cost cost_of_arithmetic(const Instruction &i) const {
        const bool is_long = i.getNumOperands() &&
                             (i.getType()->isIntegerTy(64) || i.getOperand(0)->getType()->isIntegerTy(64));
        if (i.mayReadOrWriteMemory())
            return {6, 9 * width};
        if (i.isIntDivRem() && isa<Constant>(i.getOperand(1)))
            return {4, is_long ? 6 * width : 9 * registers(i)};
        if (i.isIntDivRem())
            return {12, is_long ? 15 * width : 3 * width};
        if (i.getOpcode() == Instruction::FDiv)
            return {8, 10 * registers(i)};
        if (is_long && i.getOpcode() == Instruction::Mul)
            return {1.5, 4 * registers(i)};
        if (is_long && isa<CastInst>(i) && !body.machine.has_mask_registers)
            return {1, 2.5 * width};
        return {1, 1.2 * registers(i)};
    }
};

} // namespace

// Two registers for each value hide the latency of a chain, where the processor has enough of them.
Choice choose_width(const Body &body, ScalarEvolution &evolution, unsigned fewest, unsigned most) {
    const unsigned narrowest = std::clamp(body.machine.bits / 32, fewest, most);
    const Estimate trial(body, narrowest, evolution);
    const unsigned bits = trial.lane_bits(), room = most_registers << body.machine.has_mask_registers;
    const unsigned pressure = trial.pressure();
    const unsigned each = pressure > room ? 1 : pressure && 4 * pressure <= room ? 4 : 2;
    unsigned width = std::clamp(each * body.machine.bits / bits, fewest, most);
    while (width > narrowest && trial.size() * width / narrowest > most_instructions)
        width /= 2;
    // An atomic that workers fight over costs more than all else, and is made once for each vector.
    if (trial.takes_slots() && trial.size() * most / narrowest <= most_instructions * 2)
        width = most;
    Cost cost = Estimate(body, width, evolution).total();
    if (body.machine.ignores_cost)
        cost.vector = 0;
    uint64_t private_bytes = 0;
    for (const AllocaInst *variable : make_first_range(body.privates))
        private_bytes += variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero());
    if (private_bytes * width > most_private_bytes)
        cost.vector = cost.scalar;
    return {width, cost.scalar, cost.vector};
}

bool is_worth_a_copy(const Shapes &shapes, const BasicBlock *leader, size_t size) {
    const Flow &flow = shapes.body.flow;
    size_t gain = 0;
    for (BasicBlock *block : flow.subtree(leader))
        for (const Instruction &i : *block) {
            const Value *pointer = getLoadStorePointerOperand(&i);
            const bool is_slower = is_warp_operation(i) || (pointer && !shapes[pointer].is_uniform() &&
                                                            !(shapes.body.machine.has_mask_registers && !shapes[pointer].varies && std::abs(shapes[pointer].stride) <= size_of(i)));
            if (is_slower && shapes.leader(block) == leader)
                gain += flow.loops.getLoopFor(block) == flow.loops.getLoopFor(leader) ? 30 : 90;
        }
    return shapes.body.machine.is_wanted && gain >= size;
}

} // namespace kport
