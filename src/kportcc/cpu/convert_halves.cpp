// Converts half floats by the processor's own instructions, at the x86-64 levels that have them.
// Expects: any IR.
// Leaves: hold_halves leaves the two conversions of <kport/kernel/lowered.h> out of line, until the level is
// known, and convert_halves inlined.
#include "cpu.hpp"
#include "kportcc/ir/calls.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr uint64_t sign_bit = 0x8000, infinity = 0x7c00, usual_nan = 0x7e00;

// The instruction would keep a part of a NaN's payload.
Value *narrowed(IRBuilder<> &b, Value *single) {
    Value *bits = b.CreateBitCast(b.CreateFPTrunc(single, b.getHalfTy()), b.getInt16Ty());
    return b.CreateSelect(b.CreateICmpUGT(b.CreateAnd(bits, sign_bit - 1), b.getInt16(infinity)),
                          b.CreateOr(b.CreateAnd(bits, sign_bit), usual_nan), bits);
}

Value *widened(IRBuilder<> &b, Value *bits) {
    return b.CreateFPExt(b.CreateBitCast(bits, b.getHalfTy()), b.getFloatTy());
}

} // namespace

void hold_halves(unit *u) {
    for (const operation conversion : {OP_WIDEN_HALF, OP_NARROW_HALF})
        if (Function *f = function_for(unwrap(u->module), conversion);
            f && u->family == FAMILY_X86 && wants_vectors(*u)) {
            f->removeFnAttr(Attribute::AlwaysInline);
            f->addFnAttr(Attribute::NoInline);
            f->addFnAttr(Attribute::Speculatable);
            f->setWillReturn();
            f->setDoesNotAccessMemory();
            // Once inlined, it must bring no branch into a loop.
            run_on(*f, "sroa,instcombine<no-verify-fixpoint>,speculative-execution,simplifycfg,instcombine<"
                       "no-verify-fixpoint>,simplifycfg");
        }
}

void convert_halves(unit *u) {
    auto converts = [](const Instruction &i) { return is_call_of(i, {OP_WIDEN_HALF, OP_NARROW_HALF}); };
    for (Function &f : *unwrap(u->module)) {
        if (x86_level(u->target) < 3)
            inline_calls(f, converts, SIZE_MAX);
        for (Instruction &call : make_early_inc_range(instructions(f)))
            if (converts(call)) {
                IRBuilder<> b(&call);
                call.replaceAllUsesWith(
                    (is_call_of(call, OP_WIDEN_HALF) ? widened : narrowed)(b, call.getOperand(0)));
                call.eraseFromParent();
            }
    }
}
