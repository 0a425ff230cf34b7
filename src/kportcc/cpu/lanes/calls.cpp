// Calls, warp operations, and whatever has no vector form.
#include "writer.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {
namespace {

// The widest of the math library's that offer_vector_math() has named.
Function *variant_of(const CallInst &call, unsigned width) {
    Function *widest = nullptr;
    unsigned most = 0;
    for (const VFInfo &variant : VFDatabase::getMappings(call))
        if (const unsigned lanes = variant.Shape.VF.getFixedValue(); lanes > most && lanes <= width) {
            most = lanes;
            widest = call.getModule()->getFunction(variant.VectorName);
        }
    return widest;
}

bool is_vector_intrinsic(const CallInst &call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    return isTriviallyVectorizable(id) && !call.getType()->isStructTy() &&
           all_of(call.args(), [&](const Use &argument) {
               return isa<Constant>(argument) ||
                      !isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
           });
}

// As an element of an array.
Type *storable(Type *type) {
    return type->isIntegerTy() ? type->getWithNewBitWidth(std::max(8U, bit_ceil(type->getIntegerBitWidth())))
                               : type;
}

} // namespace

bool has_vector_form(const CallInst &call, unsigned width) {
    return variant_of(call, width) || is_vector_intrinsic(call);
}

bool is_hint(const Instruction &i) {
    return isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(i) || is_call_of(i, OP_LANES_SYNC) ||
           is_prefetch(i);
}

// It cannot fault, so neither a mask nor a wrong guess matters.
Value *Writer::prefetch_row(CallInst &call) {
    Value *pointer = call.getArgOperand(0);
    if (!shapes[pointer].varies)
        for (int64_t at = 0; at < std::clamp<int64_t>(shapes[pointer].stride, 1, line_bytes) * width;
             at += line_bytes)
            copy(call, [&](Value *operand) {
                return operand == pointer
                           ? b.CreatePtrAdd(first(pointer), b.getInt64(static_cast<uint64_t>(at)))
                           : operand;
            });
    return nullptr;
}

Value *Writer::write_call(CallInst &call, Mask mask) {
    if (is_warp_operation(call))
        return shuffle(call, mask);
    if (is_prefetch(call))
        return prefetch_row(call);
    if (lanes_combine(shapes, call))
        return write_atomic(call, mask);
    if (updates_row(shapes, call))
        return update_row(call, mask);
    if (variant_of(call, width))
        return call_variant(call, mask);
    if (!is_vector_intrinsic(call))
        return lane_by_lane(call, mask);
    return call_intrinsic(call, [&](Value *argument) { return vector(argument); });
}

Value *Writer::call_intrinsic(CallInst &call, function_ref<Value *(Value *)> operand) {
    SmallVector<Value *> arguments;
    for (Use &argument : call.args())
        arguments.push_back(
            isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), argument.getOperandNo(), nullptr)
                ? argument.get()
                : operand(argument));
    return b.CreateIntrinsic(wide(call.getType()), call.getIntrinsicID(), arguments,
                             isa<FPMathOperator>(call) ? &call : nullptr);
}

// What a lane that is off holds could send the library down its slow path.
Value *Writer::call_variant(CallInst &call, Mask mask) {
    Function *variant = variant_of(call, width);
    const unsigned lanes = cast<FixedVectorType>(variant->getReturnType())->getNumElements();
    SmallVector<Value *> parts;
    for (unsigned start = 0; start < width; start += lanes) {
        SmallVector<Value *> arguments;
        for (Value *argument : call.args())
            arguments.push_back(b.CreateShuffleVector(
                blend(mask, vector(argument), ConstantFP::get(wide(argument->getType()), 0.75)),
                createSequentialMask(start, lanes, 0)));
        parts.push_back(b.CreateCall(variant, arguments));
    }
    return parts.size() == 1 ? parts.front() : concatenateVectors(b, parts);
}

// LLVM makes one permutation of this where the lanes to read are constants.
Value *Writer::shuffle(CallInst &call, Mask mask) {
    EXPECT(is_over_warps(flow.loop));
    Value *offered = vector(call.getArgOperand(0));
    Value *sources = b.CreateAnd(b.CreateFreeze(vector(call.getArgOperand(1))), width - 1);
    auto permute = [&](Value *lanes) {
        Value *result = PoisonValue::get(lanes->getType());
        for (unsigned lane = 0; lane < width; lane++)
            result = b.CreateInsertElement(
                result, b.CreateExtractElement(lanes, b.CreateExtractElement(sources, lane)), lane);
        return result;
    };
    if (!mask)
        return permute(offered);
    Value *has_come = b.CreateIsNeg(permute(b.CreateSExt(mask, wide(b.getInt32Ty()))));
    return b.CreateSelect(has_come, permute(offered), vector(call.getArgOperand(2)));
}

AllocaInst *Writer::lane_array(Type *type) {
    AllocaInst *&array = scratch[{storable(type), scratch_in_use++}];
    return array = array ? array : new_variable(wide(storable(type)));
}

Value *Writer::cell(AllocaInst *array, Value *lane) {
    return b.CreateInBoundsGEP(array->getAllocatedType()->getScalarType(), array, lane);
}

// In their order.
void Writer::for_each_lane_on(ArrayRef<Value *> inputs, Mask mask,
                              function_ref<void(Value *, function_ref<Value *(Value *)>)> write) {
    scratch_in_use = 0;
    DenseMap<Value *, AllocaInst *> arrays;
    for (Value *input : inputs)
        if (!shapes[input].is_exact()) {
            AllocaInst *array = arrays[input] = lane_array(input->getType());
            b.CreateAlignedStore(b.CreateZExtOrBitCast(afresh(input), array->getAllocatedType()), array,
                                 array->getAlign());
        }
    Value *wanted = b.CreateZExt(bits(mask), b.getInt64Ty());
    BasicBlock *before = b.GetInsertBlock(), *top = new_block("each_lane");
    b.CreateBr(top);
    b.SetInsertPoint(top);
    PHINode *left = b.CreatePHI(b.getInt64Ty(), 2);
    Value *lane = mask ? b.CreateBinaryIntrinsic(Intrinsic::cttz, left, b.getTrue()) : left;
    write(lane, [&](Value *input) {
        if (AllocaInst *array = arrays.lookup(input))
            return b.CreateTruncOrBitCast(b.CreateLoad(storable(input->getType()), cell(array, lane)),
                                          input->getType());
        return shapes[input].stride ? advance(b, first(input), lane, shapes[input].stride) : first(input);
    });
    Value *next =
        mask ? b.CreateAnd(left, b.CreateSub(left, b.getInt64(1))) : b.CreateAdd(left, b.getInt64(1));
    left->addIncoming(mask ? wanted : b.getInt64(0), before);
    left->addIncoming(next, b.GetInsertBlock());
    BasicBlock *after = new_block("each_lane.end");
    b.CreateCondBr(b.CreateICmpNE(next, b.getInt64(mask ? 0 : width)), top, after)
        ->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
    b.SetInsertPoint(after);
}

// The fields of a struct go straight to those who take it apart.
Value *Writer::lane_by_lane(Instruction &i, Mask mask) {
    SmallVector<std::pair<Value *, AllocaInst *>> outputs;
    for_each_lane_on(
        SmallVector<Value *>(i.operands()), mask, [&](Value *lane, function_ref<Value *(Value *)> own) {
            Instruction *one = copy(i, own);
            auto keep = [&](Value *original, Value *result) {
                outputs.emplace_back(original, lane_array(result->getType()));
                b.CreateStore(b.CreateZExtOrBitCast(result, storable(result->getType())),
                              cell(outputs.back().second, lane));
            };
            if (i.getType()->isStructTy())
                for (User *field : i.users())
                    keep(field, b.CreateExtractValue(one, cast<ExtractValueInst>(field)->getIndices()));
            else if (!i.use_empty())
                keep(&i, one);
        });
    for (auto [original, array] : outputs)
        values[original].all =
            b.CreateTruncOrBitCast(b.CreateAlignedLoad(array->getAllocatedType(), array, array->getAlign()),
                                   wide(original->getType()));
    return i.use_empty() || i.getType()->isStructTy() ? nullptr : values[&i].all;
}

} // namespace kport
