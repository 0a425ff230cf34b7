/* The passes, in order. */
#include "driver.h"
#include "kportcc/cpu/cpu.h"
#include "kportcc/gpu/gpu.h"
#include "kportcc/ir/initialisers.h"
#include "kportcc/link/link.h"
#include "kportcc/link/together.h"
#include "kportcc/lower/lower.h"
#include "quirks/quirks.h"

#include <string.h>

enum { PLAIN = 1, CHECKED = 2, PTX = 4, AMD = 8, SPIRV = 16 };
enum { CPU = PLAIN | CHECKED, GPU = PTX | AMD | SPIRV, ALL = CPU | GPU };

typedef void rewrite(LLVMModuleRef module);

typedef struct step {
    unsigned images;
    const char *name;
    pass *on_unit;
    rewrite *on_module;
    const char *llvm_passes;
} step;

#define RUN(f)                                                                                               \
    .name = #f, _Generic(f, pass *: (f), rewrite *: NULL), _Generic(f, pass *: NULL, rewrite *: (f))

/* Once for each family. */
// clang-format off
static const step family_steps[] = {
    {ALL, RUN(forget_source)},
    {ALL, RUN(refuse_lost_values)},
    {GPU, RUN(refuse_other_layouts)},
    {ALL, RUN(resolve_pointers)},
    {ALL, RUN(strip_restrict)},
    {ALL, RUN(untype_own_accesses)},
    {ALL, RUN(add_unwritten_meetings)},
    {ALL, RUN(hand_down_acc)},
    {ALL, RUN(expand_shared_initialisers)},
    {ALL, RUN(tidy_cpp)},
    {PLAIN, RUN(narrow_atomics)},
    {ALL, RUN(report_failures)},

    {CPU, RUN(lower_odd_overflows)},
    {GPU, RUN(lower_overflows)},
    {GPU, RUN(route_builtin_math)},
    {GPU, RUN(refuse_outside_subset)},
    {GPU, RUN(forget_lines)},
    {GPU, RUN(disguise_long_doubles)},
    {ALL, RUN(move_tables)},
    {ALL, RUN(plan_inlining)},
    {PLAIN, RUN(hold_atomics)},
    {ALL, RUN(lower_halves)},
    {GPU, RUN(pad_shared_arrays)},
    {GPU, RUN(lower_memory_calls)},
    {SPIRV, RUN(lower_long_fills)},
    {ALL, RUN(mend_math)},
    {PTX | AMD, RUN(link_libclc)},
    {PTX | AMD, RUN(allow_unset_values)},

    {ALL, RUN(inline_into_entries)},
    {ALL, RUN(number_sites)},
    {ALL, RUN(connect_apart)},
    {CHECKED, RUN(add_checks)},
    {PTX, RUN(copy_constants)},
    {ALL, RUN(bind_variables)},
    {CPU, RUN(split_kernels)},
    {PLAIN, RUN(prepare_for_vectors)},
    {GPU, RUN(settle_kernels)},
    {ALL, "drop_unused", .llvm_passes = "globaldce"},
};
// clang-format on

/* The runtime's compiler optimises anyway. LLVM's full pipeline makes operations that its SPIR-V back end
 * gets wrong. */
static const char tidy_for_spirv[] =
    "globaldce,cgscc(inline),function(scalarizer<load-store>,sroa,early-cse<memssa>,sccp,instsimplify,"
    "lower-constant-intrinsics,lower-expect,simplifycfg,dse,sroa,adce),globaldce";

/* Then for each image, on a copy. */
static const step image_steps[] = {
    {CPU, RUN(aim_at_cpu)},
    {PLAIN, RUN(offer_vector_math)},
    {PLAIN, RUN(vectorise)},
    {CPU, RUN(hide_streaming_stores)},
    {CPU, RUN(optimise_for_cpu)},
    {PLAIN, RUN(finish_masks)},
    {CPU, RUN(restore_streaming_stores)},
    {CPU, RUN(emit_shared_object)},

    {PTX, RUN(aim_at_nvidia)},
    {AMD, RUN(aim_at_amd)},
    {PTX | AMD, RUN(limit_blocks)},
    {PTX | AMD, RUN(optimise_for_gpu)},
    {PTX | AMD, RUN(spare_own_variables)},
    {PTX | AMD, RUN(drop_oversized)},
    {PTX | AMD, RUN(refuse_undefined)},
    {PTX, RUN(widen_copies)},
    {PTX, RUN(share_roll_calls)},
    {PTX, RUN(fence_ordered_updates)},
    {PTX, RUN(unalign_barriers)},
    {PTX, RUN(emit_ptx)},
    {AMD, RUN(place_volatile_accesses)},
    {AMD, RUN(split_misaligned_accesses)},
    {AMD, "keep_in_registers", .llvm_passes = "function(sroa)"},
    {SPIRV, RUN(keep_variant)},
    {SPIRV, RUN(aim_at_spirv)},
    {SPIRV, "tidy_for_spirv", .llvm_passes = tidy_for_spirv},
    {SPIRV, RUN(spare_runtimes)},
    {SPIRV, RUN(peel_strides)},
    {AMD | SPIRV, RUN(make_reducible)},

    {AMD, RUN(expose_all_joins)},
    {AMD, RUN(emit_hsaco)},

    {SPIRV, RUN(zero_unset_values)},
    {SPIRV, RUN(spell_out_orders)},
    {SPIRV, RUN(lower_builtins)},
    {SPIRV, RUN(lower_integers)},
    {SPIRV, RUN(align_variables)},
    {SPIRV, RUN(lower_memory_types)},
    {SPIRV, RUN(choose_between_bytes)},
    {SPIRV, RUN(spare_spirv)},
    {SPIRV, "strip", .llvm_passes = "function(dce),strip"},
    {SPIRV, RUN(emit_spirv)},
};

static void run_steps(const step *steps, size_t count, unit *u) {
    static const unsigned kinds[FAMILIES] = {PLAIN, PLAIN, PTX, AMD, SPIRV};
    for (const step *s = steps; s < steps + count; s++) {
        if (!(s->images & (u->program->is_checked ? CHECKED : kinds[u->family])))
            continue;
        if (!strcmp(s->name, u->program->options.print_before))
            fputs(LLVMPrintModuleToString(u->module), stderr);
        if (s->on_unit)
            s->on_unit(u);
        else if (s->on_module)
            s->on_module(u->module);
        else
            run_passes(u, s->llvm_passes);
    }
}

void lower_family(unit *u) {
    run_steps(family_steps, COUNT(family_steps), u);
}

void build_target(const unit *family, const target *t, image_list *images) {
    variant_list variants =
        t->family == FAMILY_SPIRV ? spirv_variants(family) : (variant_list){&(variant){0}, 1};
    FOR_EACH(v, variants) {
        unit u = {family->program, family->family, LLVMCloneModule(family->module),
                  .target = t,     .variant = *v,  .images = images};
        run_steps(image_steps, COUNT(image_steps), &u);
    }
}

words pass_names(void) {
    words names = {0};
    for (size_t i = 0; i < COUNT(family_steps); i++)
        PUSH(names, family_steps[i].name);
    for (size_t i = 0; i < COUNT(image_steps); i++)
        PUSH(names, image_steps[i].name);
    return names;
}
