#include "analysis.h"
#include "kportcc/ir/constants.h"

/* Each family's tables say which addresses it holds. */
static void read_initial_value(const program *p, variable *v, LLVMValueRef global) {
    kp_blob_variable *spec = &v->spec;
    if (LLVMIsNull(LLVMGetInitializer(global)))
        return;
    refuse_host_addresses(p, global, v->place);
    constant_bytes initial = initial_bytes(global);
    if (initial.is_unknown)
        error_at(v->place, "'%s' must start as numbers and whole addresses", spec->name);
    spec->initial = initial.bytes;
    spec->initial_size = spec->size;
    while (!initial.addresses.count && spec->initial_size && !initial.bytes[spec->initial_size - 1])
        spec->initial_size--;
}

void lay_out_variables(program *p, LLVMModuleRef module) {
    uint64_t end = 0;
    FOR_EACH(v, p->variables) {
        LLVMValueRef global = LLVMGetNamedGlobal(module, v->symbol);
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
            read_initial_value(p, v, global);
    }
}
