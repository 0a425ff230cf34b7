#include "origins.h"

static bool is_offset(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static LLVMValueRef without_offsets(LLVMValueRef pointer) {
    while (is_offset(pointer) || operation_called(pointer) == OP_INDEXED)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static void collect_roots(LLVMValueRef pointer, void **seen, values *roots) {
    pointer = without_offsets(pointer);
    if (!add_to_set(seen, pointer))
        return;
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer)) {
        PUSH(*roots, pointer);
        return;
    }
    for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
        collect_roots(LLVMGetOperand(pointer, (unsigned)i), seen, roots);
}

/* A pointer that walks through a loop still has the one root. Among several, the choice that was made counts.
 */
LLVMValueRef origin_of(LLVMValueRef address) {
    void *seen = NULL;
    values roots = {0};
    collect_roots(address, &seen, &roots);
    return roots.count == 1 ? *roots.items : without_offsets(address);
}

uint64_t variable_bytes(LLVMTargetDataRef layout, LLVMValueRef origin) {
    if (LLVMIsAAllocaInst(origin) && LLVMIsAConstantInt(LLVMGetOperand(origin, 0)))
        return LLVMABISizeOfType(layout, LLVMGetAllocatedType(origin)) *
               LLVMConstIntGetZExtValue(LLVMGetOperand(origin, 0));
    return LLVMIsAGlobalVariable(origin) ? size_of_global(origin) : 0;
}

bool add_constant_offset(LLVMTargetDataRef layout, LLVMValueRef step, uint64_t *offset) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(step); i++) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(step, i)))
            return false;
        uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(step, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += LLVMOffsetOfElement(layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += index * LLVMABISizeOfType(layout, type);
        }
    }
    return true;
}

bool is_plainly_inside(LLVMTargetDataRef layout, LLVMValueRef address, LLVMValueRef length,
                       unsigned alignment) {
    uint64_t offset = 0;
    for (; is_offset(address); address = LLVMGetOperand(address, 0))
        if (!add_constant_offset(layout, address, &offset))
            return false;
    uint64_t size = variable_bytes(layout, address);
    return LLVMIsAConstantInt(length) && offset < size && LLVMConstIntGetZExtValue(length) <= size - offset &&
           offset % alignment == 0 && LLVMGetAlignment(address) >= alignment;
}
