#include "constants.h"
#include "origins.h"

#include <string.h>

/* False unless the value is a number, or an address plus a number. */
static bool evaluate(LLVMTargetDataRef layout, LLVMValueRef value, held_address *sum) {
    if (LLVMIsAGlobalValue(value) && !sum->global)
        sum->global = value;
    else if (LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64)
        sum->offset += LLVMConstIntGetZExtValue(value);
    else if (!LLVMIsAConstantExpr(value))
        return LLVMIsNull(value);
    else if (LLVMGetConstOpcode(value) == LLVMGetElementPtr)
        return add_constant_offset(layout, value, &sum->offset) &&
               evaluate(layout, LLVMGetOperand(value, 0), sum);
    else if (LLVMGetConstOpcode(value) == LLVMAdd)
        return evaluate(layout, LLVMGetOperand(value, 0), sum) &&
               evaluate(layout, LLVMGetOperand(value, 1), sum);
    else
        return LLVMGetNumOperands(value) == 1 && evaluate(layout, LLVMGetOperand(value, 0), sum);
    return true;
}

static void write_value(LLVMTargetDataRef layout, LLVMValueRef value, uint64_t at, constant_bytes *out) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    size_t size = LLVMStoreSizeOfType(layout, type);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    if (LLVMIsAConstantDataSequential(value)) {
        const char *data = LLVMGetRawDataValues(value, &size);
        memcpy(out->bytes + at, data, size);
    } else if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMValueRef part;
        for (unsigned i = 0; (part = LLVMGetAggregateElement(value, i)); i++)
            write_value(layout, part,
                        at + (kind == LLVMStructTypeKind ? LLVMOffsetOfElement(layout, type, i)
                                                         : i * LLVMABISizeOfType(layout, LLVMTypeOf(part))),
                        out);
    } else {
        if (LLVMIsAConstantFP(value))
            value = LLVMConstBitCast(value, LLVMIntTypeInContext(ir_context(), (unsigned)size * 8));
        held_address sum = {.at = at};
        if (size > sizeof sum.offset || !evaluate(layout, value, &sum) ||
            (sum.global && size != sizeof(void *)))
            out->is_unknown = true;
        else if (sum.global)
            PUSH(out->addresses, sum);
        else
            memcpy(out->bytes + at, &sum.offset, size);
    }
}

constant_bytes initial_bytes(LLVMValueRef global) {
    constant_bytes out = {.bytes = allocate(size_of_global(global), 1)};
    write_value(LLVMGetModuleDataLayout(LLVMGetGlobalParent(global)), LLVMGetInitializer(global), 0, &out);
    return out;
}
