/* The passes, in order. Those of link/link.c come first. */
#include "driver.h"
#include "kportcc/analyse/analysis.h"
#include "kportcc/cpu/cpu.h"
#include "kportcc/gpu/gpu.h"
#include "kportcc/ir/initialisers.h"
#include "kportcc/link/link.h"
#include "kportcc/lower/lower.h"
#include "quirks/deep_functions.h"
#include "quirks/quirks.h"
#include "quirks/shared/alone.h"
#include "quirks/shared/gpu.h"

#include <string.h>

/* Once for each family. */
// clang-format off
static const step for_family[] = {
    {ALL, RUN(refuse_lost_values)},
    {GPU, RUN(refuse_other_layouts)},
    {ALL, RUN(forget_source)},
    {ALL, RUN(resolve_pointers)},
    {ALL, RUN(strip_restrict)},
    {ALL, RUN(untype_own_accesses)},
    {ALL, RUN(expand_shared_initialisers)},
    {ALL, RUN(pause_in_waits)},
    {ALL, RUN(keep_warps_in_step)},
    {ALL, RUN(track_lanes)},
    {ALL, RUN(hand_down_acc)},
    {ALL, RUN(tidy_cpp)},
    {PLAIN, RUN(narrow_atomics)},
    {ALL, RUN(report_failures)},

    {ALL, RUN(lower_overflows)},
    {GPU, RUN(route_builtin_math)},
    {GPU, RUN(refuse_outside_subset)},
    {GPU, RUN(forget_lines)},
    {GPU, RUN(disguise_long_doubles)},
    {ALL, RUN(move_tables)},
    {ALL, RUN(plan_inlining)},
    {PLAIN, RUN(hold_atomics)},
    {ALL, RUN(lower_halves)},
    {PLAIN, RUN(hold_halves)},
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
    {PLAIN, RUN(widen_indices)},
    {PLAIN, RUN(mark_late_updates)},
    {GPU, RUN(settle_kernels)},
    {ALL, "drop_unused", .llvm_passes = "globaldce"},
};
// clang-format on

/* Then for each image, on a copy. */
static const step for_image[] = {
    {PLAIN, RUN(convert_halves)},
    {CPU, RUN(aim_at_cpu)},
    {PLAIN, RUN(offer_vector_math)},
    {PLAIN, RUN(hoist_for_lanes)},
    {PLAIN, RUN(cut_into_segments)},
    {PLAIN, RUN(vectorise)},
    {PLAIN, RUN(put_off_updates)},
    {PLAIN, RUN(release_atomics)},
    {CPU, RUN(hide_streaming_stores)},
    /* A checked image's stack is held to a GPU's limit, before the frames of pieces are known. */
    {PLAIN, RUN(cut_into_pieces)},
    {CPU, RUN(optimise_for_cpu)},
    {NO_IMAGE, RUN(hoist_for_llvm)},
    {PLAIN, RUN(widen_masks)},
    {CPU, RUN(restore_streaming_stores)},
    {CPU, RUN(emit_shared_object)},

    {PTX, RUN(aim_at_nvidia)},
    {AMD, RUN(aim_at_amd)},
    {PTX | AMD, RUN(limit_blocks)},
    {PTX | AMD, RUN(cut_into_pieces)},
    {PTX | AMD, RUN(optimise_for_gpu)},
    {AMD, RUN(hide_pieces)},
    {PTX | AMD, RUN(use_native_casts)},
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
    {SPIRV, RUN(tidy_for_spirv)},
    {SPIRV, RUN(spare_runtimes)},
    {SPIRV, RUN(peel_strides)},
    {SPIRV, RUN(lower_switches)},
    {AMD | SPIRV, RUN(make_reducible)},

    {AMD, RUN(expose_joins_for_amd)},
    {AMD, RUN(emit_hsaco)},

    {SPIRV, RUN(zero_unset_values)},
    {SPIRV, RUN(keep_atomic_accesses)},
    {SPIRV, RUN(name_ordered_memory)},
    {SPIRV, RUN(lower_builtins)},
    {SPIRV, RUN(fold_constant_casts)},
    {SPIRV, RUN(align_variables)},
    {SPIRV, RUN(lower_memory_types)},
    {SPIRV, RUN(respell_pointer_tables)},
    {SPIRV, RUN(count_to_first_members)},
    {SPIRV, RUN(zero_undefined_padding)},
    {SPIRV, RUN(lower_integers)},
    {SPIRV, RUN(mask_truncations)},
    {SPIRV, RUN(choose_between_bytes)},
    {SPIRV, RUN(spare_spirv)},
    {SPIRV, "strip", .llvm_passes = "function(dce),strip"},
    {SPIRV, RUN(emit_spirv)},
};

static const step_list family_steps = STEPS(for_family), image_steps = STEPS(for_image);

unit lower_family(program *p, target_family family) {
    unit u = {p, family, .module = link_sources(p, family, compile_entries(p, family))};
    run_steps(family_steps, &u);
    return u;
}

void build_target(const unit *family, const target *t, image_list *images) {
    variant_list variants =
        t->family == FAMILY_SPIRV ? spirv_variants(family) : (variant_list){&(variant){0}, 1};
    FOR_EACH(v, variants) {
        unit u = {family->program, family->family, LLVMCloneModule(family->module),
                  .target = t,     .variant = *v,  .images = images};
        run_steps(image_steps, &u);
    }
}

static step_list all_steps(void) {
    const step_list lists[] = {link_steps, analysis_steps, family_steps, image_steps, quirks_alone()};
    LIST(step) all = {0};
    for (size_t i = 0; i < COUNT(lists); i++)
        FOR_EACH(s, lists[i])
            PUSH(all, *s);
    return (step_list){all.items, all.count};
}

words pass_names(void) {
    const step_list steps = all_steps();
    words names = {0};
    FOR_EACH(s, steps)
        if (!has_word(names, s->name))
            PUSH(names, s->name);
    return names;
}

const step *find_step(const char *name) {
    const step_list steps = all_steps();
    FOR_EACH(s, steps)
        if (!strcmp(s->name, name))
            return s;
    const words names = pass_names();
    const char *list = "";
    FOR_EACH(each, names)
        list = text_of("%s %s", list, *each);
    die("'%s' is not a pass; they are:%s", name, list);
}

void require_image(const char *name, unsigned kinds) {
    /* In the order of the kinds' bits. */
    static const char *const hints[] = {"--targets=x86-64-v3", "--check", "--targets=cuda",
                                        "--targets=gfx90a", "--targets=spirv"};
    const step_list steps = all_steps();
    unsigned images = find_step(name)->images;
    FOR_EACH(s, steps)
        images |= strcmp(s->name, name) ? 0 : s->images;
    if (!images)
        die("%s runs only within another pass, or alone in kport-opt", name);
    if (!(images & kinds))
        die("%s does not run for this target; try %s", name, hints[__builtin_ctz(images)]);
}
