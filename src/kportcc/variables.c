#include "analysis.h"

#include <string.h>

const variable *find_variable(const program *p, LLVMValueRef global) {
    FOR_EACH(v, p->variables)
        if (!strcmp(v->spec.name, name_of(global)))
            return v;
    return NULL;
}

/* False if the value holds an address. */
static bool write_constant(LLVMTargetDataRef layout, LLVMValueRef value, unsigned char *to) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    size_t size = LLVMStoreSizeOfType(layout, type);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return true;
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMValueRef part;
        for (unsigned i = 0; (part = LLVMGetAggregateElement(value, i)); i++)
            if (!write_constant(layout, part,
                                to + (kind == LLVMStructTypeKind
                                          ? LLVMOffsetOfElement(layout, type, i)
                                          : i * LLVMABISizeOfType(layout, LLVMTypeOf(part)))))
                return false;
        return true;
    }
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, LLVMIntTypeInContext(ir_context(), (unsigned)size * 8));
    if (!LLVMIsAConstantInt(value) || size > sizeof(uint64_t))
        return false;
    uint64_t bits = LLVMConstIntGetZExtValue(value);
    memcpy(to, &bits, size);
    return true;
}

static void read_initial_value(variable *v, LLVMValueRef global) {
    kp_blob_variable *spec = &v->spec;
    LLVMValueRef value = LLVMGetInitializer(global);
    if (LLVMIsNull(value))
        return;
    unsigned char *initial = allocate(spec->size, 1);
    if (!write_constant(LLVMGetModuleDataLayout(LLVMGetGlobalParent(global)), value, initial))
        error_at(v->place,
                 "'%s' cannot start as an address, which differs on each device; set it with %s_write",
                 spec->name, spec->name);
    spec->initial = initial;
    for (spec->initial_size = spec->size; spec->initial_size && !initial[spec->initial_size - 1];)
        spec->initial_size--;
}

void lay_out_variables(program *p, LLVMModuleRef module) {
    uint64_t end = 0;
    FOR_EACH(v, p->variables) {
        LLVMValueRef global = LLVMGetNamedGlobal(module, v->spec.name);
        if (!global || LLVMIsDeclaration(global)) {
            error_at(v->place, "'%s' is not defined here; a device variable belongs to one module",
                     v->spec.name);
            continue;
        }
        v->is_read_only = LLVMIsGlobalConstant(global);
        v->spec.size = size_of_global(global);
        /* Other targets may count on more alignment for an array than this one does. */
        v->spec.offset = kp_align_up(end, LLVMGetAlignment(global) > 16 ? LLVMGetAlignment(global) : 16);
        end = v->spec.offset + v->spec.size;
        if (end > KP_BLOB_MAX_VARIABLE_BYTES || LLVMGetAlignment(global) > KP_ALLOC_ALIGNMENT)
            error_at(
                v->place,
                "a module's device variables take at most 1 GiB, aligned to at most %d bytes; use kp_alloc",
                KP_ALLOC_ALIGNMENT);
        else
            read_initial_value(v, global);
    }
}
