/* PTX and HSACO images. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"
#include "quirks/deep_functions.h"
#include "quirks/quirks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An instruction can take an operand from the constant bank, with no load and no register. */
void copy_constants(unit *u) {
    uint64_t room = 60 << 10;
    bool is_tidy = false;
    FOR_GLOBALS(g, u->module) {
        const variable *v = find_variable(u->program, g);
        if (!v || !(v->spec.flags & KP_VARIABLE_CONSTANT) || v->spec.size + LLVMGetAlignment(g) > room)
            continue;
        if (!is_tidy)
            run_passes(u, "function(sroa)");
        is_tidy = true;
        if (read_from_constant_bank(g, text_of(KP_CONSTANT_COPY "%" PRIu64, v->spec.offset)))
            room -= v->spec.size + LLVMGetAlignment(g);
    }
}

void aim_at_nvidia(unit *u) {
    /* The oldest ISA that has the processor, so that the oldest driver loads it. */
    static const struct {
        long sm;
        int isa;
    } isas[] = {{80, 70},  {86, 71},  {87, 74},  {90, 78}, {100, 86},
                {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    size_t row = 0;
    while (isas[row].sm < strtol(u->target->name + strlen("sm_"), NULL, 10))
        row++;
    retarget(u, u->target->name, text_of("+ptx%d", isas[row].isa), u->program->options.gpu_level);
    /* ptxas unrolls again, and is tuned to nvcc's four copies of a body. */
    set_llvm_option("-unroll-max-count=4");
    set_llvm_option("-unroll-partial-threshold=200");
}

/* ROCm 5 loads version 4, and a generic target needs 6, where the front end's code for 4 holds too. Copies of
 * a module share the flag, so each target sets it. */
static void set_code_object_version(LLVMModuleRef module, const target *t) {
    LLVMValueRef version =
        LLVMConstInt(LLVMInt32TypeInContext(ir_context()), ends_with(t->name, "-generic") ? 600 : 400, false);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags"), length;
    LLVMValueRef *flags = allocate(count, sizeof *flags);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (unsigned i = 0; i < count; i++)
        if (!strcmp(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &length), "amdhsa_code_object_version"))
            LLVMReplaceMDNodeOperandWith(flags[i], 2, LLVMValueAsMetadata(version));
}

static uint32_t wave_size(const target *t) {
    return starts_with(t->name, "gfx9") ? 64 : 32;
}

void aim_at_amd(unit *u) {
    retarget(u, u->target->name, text_of("+wavefrontsize%u,-unaligned-access-mode", wave_size(u->target)),
             u->program->options.gpu_level);
    set_code_object_version(u->module, u->target);
    FOR_FUNCTIONS(f, u->module)
        if (!LLVMIsDeclaration(f))
            set_attribute(f, "uniform-work-group-size", "true");
    /* It runs in the middle of the optimiser, where expose_joins() cannot. */
    set_llvm_option("-amdgpu-enable-uniform-intrinsic-combine=false");
}

void optimise_for_gpu(unit *u) {
    FOR_FUNCTIONS(f, u->module) {
        set_attribute(f, "frame-pointer", NULL);
        set_attribute(f, "denormal-fp-math", NULL);
        set_attribute(f, "denormal-fp-math-f32", NULL);
    }
    /* In a function of fewer blocks, codegenprepare starts afresh after each change to them. */
    set_llvm_option("-cgpp-huge-func=800");
    if (u->program->options.gpu_level > 0)
        cut_into_pieces(u->module, u->machine);
    optimise(u->module, u->machine, u->program->options.gpu_level, NULL);
    FOR_FUNCTIONS(f, u->module)
        if (is_piece(f))
            LLVMSetLinkage(f, LLVMInternalLinkage);
    use_native_casts(u->module, u->program->options.gpu_level > 0);
}

/* LLVM would leave their addresses flat. */
void place_volatile_accesses(unit *u) {
    values accesses = {0};
    FOR_FUNCTIONS(f, u->module)
        FOR_INSTRUCTIONS(i, f)
            if ((LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) && LLVMGetVolatile(i))
                PUSH(accesses, i);
    /* Without the optimiser there is dead code, which the pass may remove. */
    if (!accesses.count || !u->program->options.gpu_level)
        return;
    FOR_EACH(i, accesses)
        LLVMSetVolatile(*i, false);
    run_passes(u, "function(infer-address-spaces)");
    FOR_EACH(i, accesses)
        LLVMSetVolatile(*i, true);
}

static bool is_lean(const unit *u, const kp_blob_entry *e) {
    const kernel *k = &u->program->kernels.items[e->kernel];
    bool found = k->spec.uses & KP_FEATURE_WARP;
    values reached = reached_from(find_entry(u->module, k, e->kind));
    FOR_EACH(global, reached)
        found |= starts_with(name_of(*global), KP_CONSTANT_COPY);
    return found && e->kind == KP_ENTRY_SIMPLE;
}

void emit_ptx(unit *u) {
    kp_blob_image image = describe_image(u, KP_IMAGE_PTX);
    for (kp_blob_entry *e = image.entries; e < image.entries + image.entry_count; e++)
        e->kind = is_lean(u, e) ? KP_ENTRY_LEAN : e->kind;
    image.warp_size = 32;
    add_image(u, image, emit(u->module, u->machine, LLVMAssemblyFile));
}

void emit_hsaco(unit *u) {
    kp_blob_image image = describe_image(u, KP_IMAGE_HSACO);
    image.warp_size = wave_size(u->target);
    image.takes_sizes = true;
    words flags = {0};
    PUSH(flags, "--no-undefined");
    add_image(u, image, link_shared(u->target->name, emit(u->module, u->machine, LLVMObjectFile), flags));
}
