// Adds up the prices of prices.hpp, to choose between vectors and the plain loop.
#include "kportcc/cpu/late_updates.hpp"
#include "writer.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

using namespace llvm;

namespace kport {
namespace {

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
        // Each lane is handed its values through memory.
        sum.vector = static_cast<double>(body.own_loops.size()) *
                     (price::lane_store.each_lane + price::lane_load.each_lane);
        for (BasicBlock *block : body.flow.order) {
            const Cost weight = weights.lookup(block);
            const double gain = gain_from_llvm(*body.flow.loops.getLoopFor(block));
            for (const Instruction &i : *block) {
                const Cost cost = cost_of(i);
                sum.scalar += weight.scalar * cost.scalar / gain;
                sum.vector += is_contained(body.own_loops, block) ? weight.scalar * cost.scalar / gain
                                                                  : weight.vector * cost.vector / width;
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
            return any_of(*block, [&](const Instruction &i) {
                return isa<CallInst>(i) && !i.use_empty() && lanes_combine(shapes, cast<CallInst>(i));
            });
        });
    }

    // Of most of the work.
    unsigned lane_bits() const {
        double work[4] = {}; // by size, from bytes on
        for (BasicBlock *block : body.flow.order)
            for (const Instruction &i : *block)
                if (shapes[&i].varies && !isa<GetElementPtrInst, SExtInst, ZExtInst>(i) && !i.isTerminator())
                    work[std::min(Log2_32_Ceil(bits_of(i)) - 3, 3U)] += weights.lookup(block).vector;
        const double all = work[0] + work[1] + work[2] + work[3];
        if (all == 0)
            return 32;
        double narrower = 0;
        for (unsigned size = 0; size < 3; size++)
            if (narrower += work[size]; 2 * narrower >= all)
                return 8U << size;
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
            const double iterations = iterations_of(*flow.loops.getLoopFor(block));
            return {outer.scalar * iterations,
                    outer.vector * iterations * (lanes_part(block) ? odds::slowest_lane : 1)};
        }
        if (shapes.arrival(block) == Arrival::all)
            return outer;
        if (is_unlikely(block))
            return {outer.scalar * odds::unlikely, outer.vector * odds::unlikely};
        return {outer.scalar * odds::branch_taken,
                outer.vector * (lanes_part(block) ? odds::taken_by_any_lane : odds::branch_taken)};
    }

    double iterations_of(const Loop &inner) const {
        if (const unsigned count = evolution.getSmallConstantTripCount(&inner))
            return std::min(count, odds::most_iterations);
        const bool retries = inner.isInnermost() && any_of(inner.blocks(), [](const BasicBlock *block) {
                                 return any_of(*block, [](const Instruction &i) {
                                     return calls_atomic_that(i, is_swapping_atomic);
                                 });
                             });
        return retries ? odds::retries : odds::unknown_iterations;
    }

    static bool is_unlikely(const BasicBlock *block) {
        const BasicBlock *from = block->getSinglePredecessor();
        SmallVector<uint32_t, 2> counts;
        if (!from || !extractBranchWeights(*from->getTerminator(), counts) || counts.size() != 2)
            return false;
        const bool is_second = from->getTerminator()->getSuccessor(1) == block;
        return counts[is_second] < counts[!is_second] / 100;
    }

    // Left alone, an inner loop along an array gets LLVM's vectors.
    double gain_from_llvm(Loop &loop) const {
        if (&loop == &body.flow.loop || !suits_llvm_alone(loop, evolution))
            return 1;
        const unsigned count = evolution.getSmallConstantTripCount(&loop);
        return body.machine.bits / 32.0 *
               (count && count < odds::short_loop ? odds::llvm_keeps_lanes_if_short : odds::llvm_keeps_lanes);
    }

    double registers(const Instruction &i) const {
        return std::max(1.0, width * bits_of(i) / body.machine.bits);
    }

    Cost at(price::ByRegister each, const Instruction &i) const {
        return {each.scalar, each.each_register * registers(i)};
    }

    Cost at(price::ByLane each) const {
        return {each.scalar, each.each_lane * width};
    }

    Cost cost_of(const Instruction &i) const {
        constexpr double branch = odds::mispredicted * price::misprediction;
        // A vector tests whether any lane comes, and whether all do.
        if (i.isTerminator() && i.getNumSuccessors() > 1 && shapes[i.getOperand(0)].varies)
            return {1 + branch, 2 * (2 + branch)};
        if (is_hint(i) || i.isTerminator())
            return {odds::folded, odds::folded};
        // Floats that are added in order set the pace either way.
        if (body.serial.contains(const_cast<Instruction *>(&i)))
            return at(isa<FPMathOperator>(i) && !isa<PHINode>(i) ? price::add_in_order : price::lane_load);
        if (is_plain_access(i))
            return {price::row_access.scalar * (waits_for_memory(i) ? odds::chained_load : 1),
                    cost_of_access(i)};
        if (isa<PHINode>(i))
            return {0, shapes.is_join(i.getParent()) ? i.getNumOperands() * registers(i) : 0};
        if (isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, FreezeInst, BitCastInst>(i))
            return {odds::folded,
                    isa<GetElementPtrInst>(i) || !shapes[&i].varies ? odds::folded : registers(i) / 2};
        const Cost cost = isa<CallInst>(i) ? cost_of_call(cast<CallInst>(i)) : cost_of_arithmetic(i);
        return shapes[&i].varies
                   ? cost
                   : Cost{cost.scalar, cost.scalar * (shapes[&i].is_guess ? odds::guess_tested : 1)};
    }

    // A vector has many such loads on their way at once.
    bool waits_for_memory(const Instruction &access) const {
        return isa<LoadInst>(access) && shapes[access.getOperand(0)].varies &&
               body.flow.loops.getLoopFor(access.getParent()) != &body.flow.loop;
    }

    double cost_of_access(const Instruction &access) const {
        const Value *pointer = getLoadStorePointerOperand(&access);
        const Shape place = shapes[pointer];
        const bool is_store = isa<StoreInst>(access), is_masked = masked.contains(access.getParent());
        const double row = at(price::row_access, access).vector;
        // A masked store to a lane's own array reads, blends and writes.
        if (shapes.is_private(pointer) && !place.varies)
            return row * (is_masked && is_store ? 3 : 1);
        if (!place.varies && (!place.stride || std::abs(place.stride) == size_of(access)))
            return place.stride ? row * (is_masked ? 2 : 1) : price::row_access.scalar;
        if (goes_by_rows(shapes, access))
            return price::likely_row.each_register * std::sqrt(registers(access));
        const Group *group = body.group_of(access);
        if (group && group->front().access != &access)
            return 0;
        const double shuffle = at(price::shuffle, access).vector;
        double sum = 0;
        for (const Piece &piece : pieces_of(group ? *group : Group{{const_cast<Instruction *>(&access), 0}},
                                            place, is_masked, body.machine)) {
            const auto fields = static_cast<double>(piece.fields.size());
            sum += piece.step ? row * piece.step + shuffle * fields * (piece.step - 1)
                              : at(is_store ? price::lane_store : price::lane_load).vector +
                                    shuffle * fields * std::log2(fields) +
                                    (is_masked ? price::likely_row.each_register / 2 : 0);
        }
        return sum;
    }

    Cost cost_of_call(const CallInst &call) const {
        const price::ByLane atomic =
            may_be_late(call) || is_plain_update(call) ? price::late_update : price::atomic;
        if (lanes_combine(shapes, call))
            return {atomic.scalar, is_contained(body.totals, &call)
                                       ? at(price::plain, call).vector
                                       : atomic.scalar + std::log2(width) * at(price::shuffle, call).vector};
        if (updates_row(shapes, call))
            return {atomic.scalar, atomic.scalar * (may_be_late(call) + registers(call))};
        if (!has_vector_form(call, shapes.width))
            return at(calls_atomic(call) ? atomic : price::opaque_call);
        if (call.getIntrinsicID() == Intrinsic::sqrt)
            return at(price::root, call);
        if (call.hasFnAttr("vector-function-abi-variant"))
            return at(price::math, call);
        return at(call.getIntrinsicID() == Intrinsic::fmuladd ? price::multiply_add : price::plain, call);
    }

    Cost cost_of_arithmetic(const Instruction &i) const {
        const bool is_long = i.getNumOperands() &&
                             (i.getType()->isIntegerTy(64) || i.getOperand(0)->getType()->isIntegerTy(64));
        // A volatile access.
        if (i.mayReadOrWriteMemory())
            return {price::lane_store.scalar, at(price::lane_store).vector + at(price::lane_load).vector};
        if (i.isIntDivRem() && isa<Constant>(i.getOperand(1)))
            return is_long ? at(price::long_division_by_constant) : at(price::division_by_constant, i);
        if (i.isIntDivRem())
            return at(is_long ? price::long_division : price::division);
        if (i.getOpcode() == Instruction::FDiv)
            return at(price::float_division, i);
        if (is_long && i.getOpcode() == Instruction::Mul)
            return at(body.machine.has_mask_registers ? price::long_product_with_avx512 : price::long_product,
                      i);
        if (is_long && isa<CastInst>(i) && !body.machine.has_mask_registers)
            return at(price::long_cast);
        return at(price::plain, i);
    }
};

} // namespace

// Two registers for each value hide the latency of a chain, where the processor has enough of them.
Choice choose_width(const Body &body, ScalarEvolution &evolution, unsigned fewest, unsigned most) {
    const unsigned narrowest = std::clamp(body.machine.bits / 32, fewest, most);
    const Estimate trial(body, narrowest, evolution);
    const unsigned bits = trial.lane_bits(), room = limit::registers << body.machine.has_mask_registers;
    const unsigned pressure = trial.pressure();
    const unsigned each = pressure > room ? 1 : pressure && 4 * pressure <= room ? 4 : 2;
    unsigned width = std::clamp(each * body.machine.bits / bits, fewest, most);
    while (width > narrowest && trial.size() * width / narrowest > limit::instructions)
        width /= 2;
    // An atomic that workers fight over costs more than all else, and is made once for each vector.
    if (trial.takes_slots() && trial.size() * most / narrowest <= 2 * limit::instructions)
        width = most;
    Cost cost = Estimate(body, width, evolution).total();
    if (body.machine.ignores_cost)
        cost.vector = 0;
    uint64_t private_bytes = 0;
    for (const AllocaInst *variable : make_first_range(body.privates))
        private_bytes += variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero());
    if (private_bytes * width > limit::private_bytes)
        cost.vector = cost.scalar;
    // A short row would leave most lanes off.
    const bool ends_narrow = has_long_runs(body.flow.loop) && body.privates.empty() && !trial.takes_slots() &&
                             cost.scalar < limit::dear_iteration;
    return {width, cost.scalar, cost.vector,
            ends_narrow ? std::clamp(limit::last_bits / bits, fewest, width) : width, trial.takes_slots()};
}

bool is_worth_a_copy(const Shapes &shapes, const BasicBlock *leader, size_t size) {
    const Flow &flow = shapes.body.flow;
    size_t gain = 0;
    for (BasicBlock *block : flow.subtree(leader))
        for (const Instruction &i : *block) {
            const Value *pointer = getLoadStorePointerOperand(&i);
            const bool is_slower = is_warp_operation(i) ||
                                   (pointer && !shapes[pointer].is_uniform() &&
                                    !(shapes.body.machine.has_mask_registers && !shapes[pointer].varies &&
                                      std::abs(shapes[pointer].stride) <= size_of(i)));
            if (is_slower && shapes.leader(block) == leader)
                gain += flow.loops.getLoopFor(block) == flow.loops.getLoopFor(leader)
                            ? limit::copied_for_access
                            : limit::copied_for_inner_access;
        }
    return shapes.body.machine.is_wanted && gain >= size;
}

} // namespace kport
