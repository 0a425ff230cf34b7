// Masks, and the branches and variables that the rest is built from.
#include "writer.hpp"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kport {

VectorType *Writer::wide(Type *type) const {
    return FixedVectorType::get(type, width);
}

AllocaInst *Writer::new_variable(Type *type, const Twine &name) {
    AllocaInst *variable = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type, nullptr, name);
    variable->setAlignment(std::min(variable->getAlign(), Align(64)));
    return variable;
}

BasicBlock *Writer::new_block(const Twine &name) {
    return BasicBlock::Create(b.getContext(), name, &function, b.GetInsertBlock()->getNextNode());
}

void Writer::branch(const Twine &name, Value *condition, Code yes, Code no, bool is_likely) {
    BasicBlock *after = new_block(name + ".end"), *otherwise = no ? new_block(name + ".not") : after,
               *then = new_block(name);
    b.CreateCondBr(condition, then, otherwise,
                   is_likely ? MDBuilder(b.getContext()).createBranchWeights(15, 1) : nullptr);
    for (auto [block, code] : {std::pair{then, yes}, std::pair{otherwise, no}})
        if (code) {
            b.SetInsertPoint(block);
            code();
            b.CreateBr(after);
        }
    b.SetInsertPoint(after);
}

Value *Writer::choose(const Twine &name, Value *likely, Formula yes, Formula no) {
    SmallVector<std::pair<Value *, BasicBlock *>, 2> results;
    auto note = [&](Value *result) { results.emplace_back(result, b.GetInsertBlock()); };
    branch(name, likely, [&] { note(yes()); }, [&] { note(no()); }, true);
    if (!results.front().first)
        return nullptr;
    PHINode *chosen = b.CreatePHI(results.front().first->getType(), 2);
    for (auto [result, from] : results)
        chosen->addIncoming(result, from);
    return chosen;
}

Writer::Mask Writer::first_lanes(Value *count) {
    Type *lane = b.getInt32Ty();
    count = b.CreateTrunc(b.CreateBinaryIntrinsic(Intrinsic::umin, count, b.getInt64(width)), lane);
    return narrow(nullptr,
                  b.CreateICmpSLT(b.CreateStepVector(wide(lane)), b.CreateVectorSplat(width, count)));
}

// A lane that is off may hold poison.
Writer::Mask Writer::narrow(Mask mask, Value *tests) {
    return mask ? b.CreateLogicalAnd(mask, tests) : tests;
}

Value *Writer::booleans(Mask mask) const {
    return mask ? mask : Constant::getAllOnesValue(mask_type);
}

Value *Writer::bits(Mask mask) {
    return b.CreateBitCast(booleans(mask), b.getIntNTy(width), "bits");
}

Value *Writer::any(Mask mask) {
    return b.CreateIsNotNull(bits(mask), "any");
}

Value *Writer::all(Mask mask) {
    return b.CreateIsNull(b.CreateNot(bits(mask), "off"), "all");
}

Value *Writer::blend(Mask mask, Value *on, Value *off) {
    return mask ? b.CreateSelect(mask, on, off) : on;
}

Value *Writer::first_on(Mask mask) {
    return b.CreateBinaryIntrinsic(Intrinsic::cttz, b.CreateZExt(bits(mask), b.getInt64Ty()), b.getTrue());
}

Value *Writer::last_on(Mask mask) {
    if (!mask)
        return b.getInt64(width - 1);
    return b.CreateXor(
        b.CreateBinaryIntrinsic(Intrinsic::ctlz, b.CreateZExt(bits(mask), b.getInt64Ty()), b.getTrue()), 63);
}

} // namespace kport
