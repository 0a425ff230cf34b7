/* Reads the values of KP_MAX_BLOCK, KP_WARP_SIZE and KP_SCHEDULE, which only clang can work out.
 * Expects: the code as clang wrote it, with its annotations.
 * Leaves: them in each kernel's spec, and an error for each that is out of range. */
#include "kportcc/ir/unit.h"
#include "passes.h"

#include <inttypes.h>
#include <string.h>

/* The fields of an item of llvm.global.annotations. */
enum { ANNOTATED, TEXT, ARGUMENTS = 4 };

static int64_t argument(LLVMValueRef arguments, unsigned index) {
    LLVMValueRef value = LLVMGetAggregateElement(arguments, index);
    return value && LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : -1;
}

static void read_warp_sizes(kernel *k, LLVMValueRef arguments) {
    for (unsigned i = 0; i < LLVMCountStructElementTypes(LLVMTypeOf(arguments)); i++) {
        int64_t size = argument(arguments, i);
        if (size < 1 || size > 64 || size & (size - 1))
            error_at(k->place, "KP_WARP_SIZE takes powers of two from 1 to 64, not %" PRId64, size);
        k->spec.warp_sizes |= (uint32_t)size;
    }
}

static void read_mark(kernel *k, const char *mark, LLVMValueRef arguments) {
    int64_t first = argument(arguments, 0);
    if (!strcmp(mark, "kp_warp_size")) {
        read_warp_sizes(k, arguments);
    } else if (!strcmp(mark, "kp_max_block")) {
        if (first < 1)
            error_at(k->place, "KP_MAX_BLOCK takes a positive number, not %" PRId64, first);
        k->spec.max_block = (uint64_t)first;
    } else if (!strcmp(mark, "kp_schedule")) {
        int64_t chunk = argument(arguments, 1);
        if (first < 0 || first > KP_SCHEDULE_RUNTIME || chunk < 0 || chunk > INT32_MAX)
            error_at(k->place, "KP_SCHEDULE takes a KP_SCHEDULE_* kind, and a chunk from 0 to 2^31 - 1");
        k->spec.schedule = (kp_schedule){(kp_schedule_kind)first, (int32_t)chunk};
    }
}

void read_marks(unit *u) {
    EXPECT(is_as_written(u->module));
    LLVMValueRef list = LLVMGetNamedGlobal(u->module, "llvm.global.annotations");
    for (unsigned i = 0; list && i < (unsigned)LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef item = LLVMGetOperand(LLVMGetInitializer(list), i);
        LLVMValueRef annotated = without_casts(LLVMGetOperand(item, ANNOTATED));
        LLVMValueRef arguments = LLVMIsAGlobalVariable(without_casts(LLVMGetOperand(item, ARGUMENTS)));
        size_t length;
        const char *mark =
            LLVMGetAsString(LLVMGetInitializer(without_casts(LLVMGetOperand(item, TEXT))), &length);
        FOR_EACH(k, u->program->kernels)
            if (arguments && !strcmp(k->symbol, name_of(annotated)))
                read_mark(k, mark, LLVMGetInitializer(arguments));
    }
}
