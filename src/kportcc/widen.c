/* Removes integers of odd widths, which come from bit-fields. SPIR-V has none, and LLVM's back end would
 * widen them without a mask. Each operation is redone in 64 bits, between an extension and a truncation; then
 * each such pair becomes a mask. */
#include "lowering.h"

static bool is_odd(LLVMValueRef value) {
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return false;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    return bits != 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64;
}

static unsigned bits_of(LLVMValueRef value) {
    return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

/* The width of an instruction's odd result or operand, or 0. */
static unsigned odd_bits(LLVMValueRef instruction) {
    unsigned most = is_odd(instruction) ? bits_of(instruction) : 0;
    for (unsigned n = 0; n < (unsigned)LLVMGetNumOperands(instruction); n++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, n);
        most = is_odd(operand) && bits_of(operand) > most ? bits_of(operand) : most;
    }
    return most;
}

static LLVMValueRef number(uint64_t value) {
    return LLVMConstInt(LLVMInt64TypeInContext(ir_context()), value, false);
}

static LLVMValueRef widened(LLVMBuilderRef b, LLVMValueRef value, bool is_signed) {
    LLVMValueRef wide = LLVMBuildIntCast2(b, value, LLVMTypeOf(number(0)), false, ""),
                 spare = number(64 - bits_of(value));
    return is_signed ? LLVMBuildAShr(b, LLVMBuildShl(b, wide, spare, ""), spare, "") : wide;
}

/* Loads if `stored` is NULL. */
static LLVMValueRef move_bytes(LLVMBuilderRef b, LLVMValueRef address, unsigned bits, LLVMValueRef stored) {
    LLVMTypeRef byte = LLVMInt8TypeInContext(ir_context());
    LLVMValueRef loaded = number(0);
    for (unsigned at = 0; at < bits; at += 8) {
        LLVMValueRef index = number(at / 8), p = LLVMBuildInBoundsGEP2(b, byte, address, &index, 1, "");
        if (stored)
            LLVMBuildStore(b, LLVMBuildTrunc(b, LLVMBuildLShr(b, stored, number(at), ""), byte, ""), p);
        else
            loaded = LLVMBuildOr(
                b, loaded, LLVMBuildShl(b, widened(b, LLVMBuildLoad2(b, byte, p, ""), false), number(at), ""),
                "");
    }
    return loaded;
}

static LLVMValueRef wide_phi(LLVMBuilderRef b, LLVMValueRef phi) {
    LLVMBasicBlockRef home = LLVMGetInstructionParent(phi);
    LLVMValueRef wide = LLVMBuildPhi(b, LLVMTypeOf(number(0)), ""), after = phi;
    for (unsigned n = 0; n < LLVMCountIncoming(phi); n++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, n);
        LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(from));
        /* A block that comes twice must bring the same value. */
        unsigned first = 0;
        while (LLVMGetIncomingBlock(phi, first) != from)
            first++;
        LLVMValueRef value =
            first < n ? LLVMGetIncomingValue(wide, first) : widened(b, LLVMGetIncomingValue(phi, n), false);
        LLVMAddIncoming(wide, &value, &from, 1);
    }
    while (LLVMIsAPHINode(after))
        after = LLVMGetNextInstruction(after);
    LLVMPositionBuilder(b, home, after);
    return wide;
}

/* NULL for what this does not know. */
static LLVMValueRef redo(LLVMBuilderRef b, LLVMValueRef i) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
    LLVMValueRef first = LLVMGetOperand(i, 0),
                 second = LLVMGetNumOperands(i) > 1 ? LLVMGetOperand(i, 1) : NULL;
    bool is_signed = opcode == LLVMAShr || opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMSExt ||
                     (opcode == LLVMICmp && LLVMGetICmpPredicate(i) >= LLVMIntSGT);
    switch (opcode) {
    case LLVMLoad: return move_bytes(b, first, bits_of(i), NULL);
    case LLVMStore: return move_bytes(b, second, bits_of(first), widened(b, first, false));
    case LLVMPHI: return wide_phi(b, i);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFreeze: return widened(b, first, is_signed);
    default: break;
    }
    if (opcode != LLVMSelect && opcode != LLVMICmp && !LLVMIsABinaryOperator(i))
        return NULL;
    LLVMValueRef right = widened(b, second, is_signed);
    if (opcode == LLVMSelect)
        return LLVMBuildSelect(b, first, right, widened(b, LLVMGetOperand(i, 2), false), "");
    LLVMValueRef left = widened(b, first, is_signed);
    return opcode == LLVMICmp ? LLVMBuildICmp(b, LLVMGetICmpPredicate(i), left, right, "")
                              : LLVMBuildBinOp(b, opcode, left, right, "");
}

static values odd_instructions(LLVMModuleRef module) {
    values found = {0};
    FOR_FUNCTIONS(f, module)
        FOR_INSTRUCTIONS(i, f)
            if (odd_bits(i))
                PUSH(found, i);
    return found;
}

void widen_odd_integers(LLVMModuleRef module) {
    LLVMBuilderRef b = LLVMCreateBuilderInContext(ir_context());
    values odd = odd_instructions(module);
    FOR_EACH(i, odd) {
        LLVMPositionBuilderBefore(b, *i);
        LLVMValueRef wide = odd_bits(*i) < 64 ? redo(b, *i) : NULL;
        if (!wide)
            die("SPIR-V has no %u-bit integers; is there a packed bit-field that spans over 8 bytes?",
                odd_bits(*i));
        if (!LLVMIsAStoreInst(*i))
            LLVMReplaceAllUsesWith(*i, LLVMBuildIntCast2(b, wide, LLVMTypeOf(*i), false, ""));
        LLVMInstructionEraseFromParent(*i);
    }
    values casts = odd_instructions(module);
    FOR_EACH(i, casts) {
        if (!LLVMIsAZExtInst(*i))
            continue;
        LLVMValueRef narrow = LLVMGetOperand(*i, 0);
        LLVMPositionBuilderBefore(b, *i);
        LLVMReplaceAllUsesWith(
            *i, LLVMBuildAnd(b, LLVMGetOperand(narrow, 0), number(((uint64_t)1 << bits_of(narrow)) - 1), ""));
    }
    LLVMDisposeBuilder(b);
    run_passes(module, NULL, "function(dce)");
}
