// Finds which values have a stride across the lanes, and which blocks need a mask. It starts from the best
// case, and gives up what it must.
#include "body.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

constexpr Shape varying{true};
// LLVM extends an int by shifting it to the top and back.
constexpr int64_t longest_stride = int64_t{1} << 48;

Shape scaled(Shape shape, int64_t factor, unsigned zeros) {
    shape.zeros += zeros;
    return MulOverflow(shape.stride, factor, shape.stride) || std::abs(shape.stride / 2) > longest_stride
               ? varying
               : shape;
}

Shape meet(Shape a, Shape b) {
    if (a.varies || b.varies || a.stride != b.stride)
        return varying;
    return {false, a.stride, a.is_guess || b.is_guess, std::min(a.zeros, b.zeros)};
}

std::optional<int64_t> small_constant(const Value *value) {
    const auto *constant = dyn_cast<ConstantInt>(value);
    if (!constant || !constant->getValue().isSignedIntN(32))
        return {};
    return constant->getSExtValue();
}

bool is_index(const Type *type) {
    return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

} // namespace

Shapes::Shapes(const Body &analysed, unsigned lanes) : body(analysed), width(lanes) {
    EXPECT(isPowerOf2_32(width) && width <= most_lanes);
    BasicBlock *head = body.flow.loop.getHeader(), *before = body.flow.loop.getLoopPreheader();
    for (const Instruction *i : body.serial)
        known[i] = varying;
    for (const PHINode *total : body.sums)
        known[total] = varying;
    for (auto [phi, step] : body.inductions)
        settle(*phi,
               {false, step, false,
                std::min<unsigned>((*this)[phi->getIncomingValueForBlock(before)].zeros,
                                   Log2_32(width) + static_cast<unsigned>(countr_zero(uint64_t(step))))});
    leaders[head] = head;
    while (std::exchange(has_changed, false))
        for (BasicBlock *block : body.flow.order)
            visit(block);
}

Shape Shapes::operator[](const Value *value) const {
    if (auto *variable = dyn_cast<AllocaInst>(value); is_private(variable))
        return body.privates.lookup(const_cast<AllocaInst *>(variable)) ? Shape{} : varying;
    Shape shape = known.lookup(value);
    if (shape.is_uniform() && value->getType()->isIntegerTy())
        shape.zeros =
            computeKnownBits(value, body.flow.loop.getHeader()->getDataLayout()).countMinTrailingZeros();
    return shape;
}

bool Shapes::is_private(const Value *pointer) const {
    return pointer && !body.privates.empty() &&
           body.privates.contains(dyn_cast<AllocaInst>(getUnderlyingObject(const_cast<Value *>(pointer), 0)));
}

bool Shapes::branches_alike(const BasicBlock *block, const BasicBlock *leader) const {
    const Instruction *branch = block->getTerminator();
    return leaders.lookup(block) == leader &&
           (branch->getNumSuccessors() == 1 || (*this)[branch->getOperand(0)].is_uniform());
}

void Shapes::visit(BasicBlock *block) {
    const Flow &flow = body.flow;
    const bool is_head = block == flow.loop.getHeader();
    if (!is_head) {
        const BasicBlock *parent = flow[block].parent;
        if (is_contained(flow[parent].after_loop, block))
            parent = flow[parent].parent;
        const BasicBlock *leader = leaders.lookup(parent);
        bool is_alike = arrival(block) != Arrival::some;
        if (flow.heads_inner_loop(block)) {
            BlockList ways_out;
            flow.loops.getLoopFor(block)->getExitingBlocks(ways_out);
            for (const BasicBlock *from : ways_out)
                is_alike &= !leaders.contains(from) || branches_alike(from, leaders.lookup(block));
            arrivals[block] = is_alike ? Arrival::all_or_none : Arrival::some;
        } else {
            for (const BasicBlock *from : predecessors(block))
                is_alike &= branches_alike(from, leader);
            if (!is_alike && (!block->getUniquePredecessor() || parent != flow[block].parent))
                joins.insert(block);
            arrivals[block] = flow[block].gets_all ? Arrival::all
                              : is_alike           ? Arrival::all_or_none
                                                   : Arrival::some;
        }
        leader = arrival(block) == Arrival::some ? block : leader;
        has_changed |= std::exchange(leaders[block], leader) != leader;
    }
    for (const Instruction &i : *block)
        if (const auto *phi = dyn_cast<PHINode>(&i); phi && !is_head)
            settle(i, of_phi(*phi));
        else if (!phi && !i.isTerminator())
            settle(i, of_instruction(i));
}

void Shapes::settle(const Instruction &i, Shape shape) {
    if (!shape.varies && !shape.is_uniform()) {
        const unsigned bits = i.getType()->isIntegerTy() ? i.getType()->getIntegerBitWidth() : 64;
        if (!is_index(i.getType()) || std::abs(shape.stride) > longest_stride ||
            (shape.stride && !isIntN(bits, shape.stride * width)))
            shape = varying;
        shape.zeros = std::min(shape.zeros, bits - 1);
    }
    auto [entry, is_new] = known.try_emplace(&i, shape);
    const Shape old = entry->second;
    shape = entry->second = meet(old, shape);
    has_changed |= is_new || shape.varies != old.varies || shape.is_guess != old.is_guess ||
                   (!shape.varies && shape.zeros != old.zeros);
}

Shape Shapes::of_phi(const PHINode &phi) const {
    if (is_join(phi.getParent()))
        return varying;
    std::optional<Shape> shape;
    for (const Value *brought : phi.incoming_values())
        if (body.flow.loop.isLoopInvariant(brought) || known.contains(brought))
            shape = meet(shape.value_or((*this)[brought]), (*this)[brought]);
    return shape.value_or(varying);
}

Shape Shapes::of_instruction(const Instruction &i) const {
    if (is_call_of(i, OP_LANES_BALLOT))
        return {};
    const auto *load = dyn_cast<LoadInst>(&i);
    if (i.mayHaveSideEffects() || (load && is_private(load->getPointerOperand())))
        return varying;
    bool is_guess = false, moves = false;
    for (const Value *operand : i.operands()) {
        const Shape shape = (*this)[operand];
        if (shape.varies)
            return varying;
        is_guess |= shape.is_guess;
        moves |= shape.stride != 0;
    }
    if (!moves && (!is_guess || load || (!isa<CallInst>(i) && isSafeToSpeculativelyExecute(&i)) ||
                   isa<MinMaxIntrinsic, SaturatingInst>(i) || match(&i, m_Intrinsic<Intrinsic::abs>())))
        return {false, 0, is_guess, 0};
    if (std::optional<Shape> shape = linear(i)) {
        shape->is_guess = is_guess;
        return *shape;
    }
    const Shape from = i.getNumOperands() ? (*this)[i.getOperand(0)] : Shape();
    if (std::optional<Slope> slope = slope_of(i))
        return {false, slope->stride, is_guess || !slope->is_sure,
                slope->is_sure && slope->stride == from.stride ? from.zeros : 0};
    return varying;
}

// What keeps a stride whatever the values are, since it wraps as addition does.
std::optional<Shape> Shapes::linear(const Instruction &i) const {
    if (!i.getNumOperands() || !is_index(i.getType()))
        return {};
    const Shape left = (*this)[i.getOperand(0)], right = (*this)[i.getOperand(i.getNumOperands() - 1)];
    const std::optional<int64_t> constant = small_constant(i.getOperand(i.getNumOperands() - 1));
    const unsigned zeros = std::min(left.zeros, right.zeros);
    if (match(&i, m_AddLike(m_Value(), m_Value())))
        return Shape{false, left.stride + right.stride, false, zeros};
    if (i.getOpcode() == Instruction::Sub)
        return Shape{false, left.stride - right.stride, false, zeros};
    if (match(&i, m_Not(m_Value())))
        return Shape{false, -left.stride};
    if (i.getOpcode() == Instruction::Mul && constant)
        return scaled(left, *constant, right.zeros);
    if (i.getOpcode() == Instruction::Shl && constant && *constant >= 0 && *constant < 48)
        return scaled(left, int64_t{1} << *constant, unsigned(*constant));
    if (isa<TruncInst, PtrToIntInst, FreezeInst>(i))
        return left;
    if (isa<SelectInst>(i) && !left.stride && (*this)[i.getOperand(1)].stride == right.stride)
        return meet((*this)[i.getOperand(1)], right);
    const auto *address = dyn_cast<GetElementPtrInst>(&i);
    SmallMapVector<Value *, APInt, 4> scales;
    if (APInt offset(64, 0); !address || !address->collectOffset(i.getDataLayout(), 64, scales, offset))
        return {};
    Shape shape{false, left.stride};
    for (auto &[index, scale] : scales) {
        const Shape term = scaled((*this)[index], scale.getSExtValue(), 0);
        if (term.varies || (term.stride && !index->getType()->isIntegerTy(64)))
            return {};
        shape.stride += term.stride;
    }
    return shape;
}

} // namespace kport
