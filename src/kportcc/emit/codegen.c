#include "codegen.h"
#include "kportcc/base/process.h"
#include "kportcc/ir/origins.h"
#include "linker.h"
#include "machine_code.h"
#include "quirks/deep_functions.h"

#include <llvm-c/Analysis.h>
#include <stdlib.h>
#include <unistd.h>

LLVMTargetMachineRef machine_for(target_family family, const char *cpu, const char *features, int level) {
    const char *triple = family_triple(family);
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMTargetRef backend;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &backend, &message))
        die("this LLVM cannot compile for %s: %s", triple, message);
    return LLVMCreateTargetMachine(backend, triple, cpu, features, (LLVMCodeGenOptLevel)level, LLVMRelocPIC,
                                   LLVMCodeModelDefault);
}

void retarget(unit *u, const char *cpu, const char *features, int level) {
    FOR_FUNCTIONS(f, u->module) {
        if (LLVMIsDeclaration(f))
            continue;
        set_attribute(f, "target-cpu", *cpu ? cpu : NULL);
        set_attribute(f, "target-features", *features ? features : NULL);
        set_attribute(f, "tune-cpu", NULL);
    }
    u->machine = machine_for(u->family, cpu, features, level);
}

/* 0 until its code is generated. */
static uint64_t frame_bytes(LLVMValueRef function) {
    LLVMAttributeRef frame =
        LLVMIsAFunction(function)
            ? LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, FRAME_BYTES, sizeof FRAME_BYTES - 1)
            : NULL;
    unsigned length;
    return frame ? strtoull(LLVMGetStringAttributeValue(frame, &length), NULL, 10) : 0;
}

enum { ORDINARY_SPILL_BYTES = 16 << 10 };

/* The variables along the deepest chain of calls, or the whole frame of a function that spills much or is
 * one of a chain of pieces. The runtime adds room for other spills and for libc. */
static uint64_t stack_bytes(LLVMValueRef function, number_map *known) {
    uint64_t *total = number_for(known, function);
    if (*total)
        return *total - 1;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    uint64_t own = 0, deepest = 0;
    FOR_INSTRUCTIONS(i, function) {
        if (LLVMIsAAllocaInst(i))
            own += kp_align_up(variable_bytes(layout, i), LLVMGetAlignment(i));
        values named = globals_in(i);
        FOR_EACH(callee, named) {
            uint64_t below = stack_bytes(*callee, known);
            deepest = below > deepest ? below : deepest;
        }
    }
    if (frame_bytes(function) > own + (is_piece(function) ? 0 : ORDINARY_SPILL_BYTES))
        own = frame_bytes(function);
    *total = own + deepest + 1;
    return own + deepest;
}

kp_blob_image describe_image(const unit *u, kp_image_kind kind) {
    const program *p = u->program;
    kp_blob_image image = {.code = {.kind = kind, .target = u->target->name},
                           .entries = allocate(2 * p->kernels.count, sizeof *image.entries)};
    number_map stacks = {0};
    FOR_EACH(k, p->kernels)
        for (kp_entry_kind way = KP_ENTRY_GENERAL; way <= KP_ENTRY_SIMPLE; way++) {
            LLVMValueRef entry = find_entry(u->module, k, way);
            uint64_t stack = entry ? stack_bytes(entry, &stacks) : 0;
            if (stack > UINT32_MAX)
                error_at(k->place,
                         "kernel '%s' needs over 4 GiB of stack; put its large arrays in device memory",
                         k->spec.name);
            if (entry)
                image.entries[image.entry_count++] =
                    (kp_blob_entry){(uint32_t)(k - p->kernels.items), way, stack, entry_symbol(k, way)};
        }
    stop_on_errors();
    return image;
}

bytes emit(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type) {
    char *message;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail_inside(message);
    LLVMMemoryBufferRef buffer = generate_code(module, machine, type);
    if (!buffer)
        fail_inside("LLVM cannot write this target's code");
    return (bytes){(char *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

bytes link_shared(const char *name, bytes object, words flags) {
    const char *output = scratch_path(text_of("%s.so", name));
    words command = {0};
    PUSH_WORDS(command, "ld.lld", "-shared", "--threads=1", "-o", output,
               write_scratch(text_of("%s.o", name), object));
    push_all(&command, flags);
    pid_t child = start_child();
    if (child == 0)
        _exit(run_linker(command.items, command.count));
    if (await_child(child) != SUCCEEDED)
        fail_inside("the linker failed");
    return read_file(output);
}

void add_image(const unit *u, kp_blob_image image, bytes code) {
    image.code.bytes = code.data;
    image.code.size = code.size;
    if (image.entry_count)
        PUSH(*u->images, image);
}
