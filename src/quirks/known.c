#include "known.h"
#include "kportcc/base/expect.h"
#include "tool/tool.h"

#include <string.h>

/* Invalid code and a hang count as crashes. */
typedef enum fault { WRONG_VALUE, CRASH, SLOW_COMPILE, SLOW_CODE } fault;
static const char *const fault_names[] = {"wrong value", "crash", "slow compile", "slow code"};

/* ON_SPIRV is for a fault that is in the image, and so reaches every runtime. */
enum { ON_X86 = 1, ON_ARM = 2, ON_PTX = 4, ON_AMD = 8, ON_SPIRV = 16, ON_POCL = 32, ON_INTEL = 64 };
enum { ON_CPUS = ON_X86 | ON_ARM, IN_PLUGIN = 128 };
static const char *const image_names[] = {"x86", "arm", "ptx", "amd", "spirv", "pocl", "intel"};

static const struct quirk {
    const char *name;
    fault fault;
    unsigned where;
} quirks[] = {
    {"added_barriers", WRONG_VALUE, ON_POCL | IN_PLUGIN},
    {"atomic_scopes", WRONG_VALUE, ON_PTX},
    {"carries", WRONG_VALUE, ON_AMD},
    {"chosen_pointers", CRASH, ON_SPIRV},
    {"constant_casts", CRASH, ON_SPIRV},
    {"deep_functions", SLOW_COMPILE, ON_CPUS | ON_PTX | ON_AMD},
    {"dot_products", WRONG_VALUE, ON_AMD},
    {"dropped_orders", WRONG_VALUE, ON_PTX},
    {"dropped_streams", SLOW_CODE, ON_PTX},
    {"empty_copies", CRASH, ON_SPIRV},
    {"equal_zeros", WRONG_VALUE, ON_ARM | ON_PTX | ON_AMD},
    {"extreme_log_gammas", WRONG_VALUE, ON_PTX | ON_AMD},
    {"false_uniformity", WRONG_VALUE, ON_POCL},
    {"fence_scopes", SLOW_CODE, ON_PTX},
    {"first_members", CRASH, ON_SPIRV},
    {"flat_volatiles", SLOW_CODE, ON_AMD},
    {"funnel_shifts", WRONG_VALUE, ON_X86 | ON_PTX | ON_AMD},
    {"hidden_joins", WRONG_VALUE, ON_AMD | ON_SPIRV},
    {"hoisted_values", WRONG_VALUE, ON_AMD},
    {"huge_exponents", WRONG_VALUE, ON_PTX | ON_AMD},
    {"huge_powers", WRONG_VALUE, ON_PTX | ON_AMD},
    {"inexact_gammas", WRONG_VALUE, ON_PTX | ON_AMD},
    {"inexact_rests", WRONG_VALUE, ON_PTX | ON_AMD},
    {"infinite_differences", WRONG_VALUE, ON_CPUS | ON_INTEL},
    {"joined_cases", SLOW_COMPILE, ON_AMD},
    {"large_alignments", CRASH, ON_SPIRV},
    {"late_frames", WRONG_VALUE, ON_X86},
    {"lone_threads", WRONG_VALUE, ON_POCL | IN_PLUGIN},
    {"long_fills", CRASH, ON_SPIRV},
    {"lost_warps", WRONG_VALUE, ON_INTEL},
    {"masked_factors", WRONG_VALUE, ON_AMD},
    {"masked_loads", WRONG_VALUE, ON_X86},
    {"masked_multiples", WRONG_VALUE, ON_POCL},
    {"misaligned_accesses", WRONG_VALUE, ON_AMD},
    {"narrow_divisions", WRONG_VALUE, ON_AMD},
    {"narrow_indices", WRONG_VALUE, ON_PTX | ON_AMD},
    {"narrow_pointers", CRASH, ON_AMD},
    {"negated_signs", WRONG_VALUE, ON_INTEL},
    {"negative_zeros", WRONG_VALUE, ON_INTEL},
    {"odd_arguments", WRONG_VALUE, ON_INTEL},
    {"odd_comparisons", WRONG_VALUE, ON_X86},
    {"ors_with_ones", WRONG_VALUE, ON_AMD},
    {"oversized_halves", WRONG_VALUE, ON_AMD},
    {"own_loops", WRONG_VALUE, ON_INTEL | IN_PLUGIN},
    {"packet_sizes", SLOW_CODE, ON_AMD},
    {"paired_entries", WRONG_VALUE, ON_AMD | ON_SPIRV},
    {"plain_accesses", WRONG_VALUE, ON_SPIRV},
    {"pointer_tables", WRONG_VALUE, ON_SPIRV},
    {"rare_operations", CRASH, ON_SPIRV},
    {"repeated_loads", WRONG_VALUE, ON_POCL | IN_PLUGIN},
    {"restarts", SLOW_COMPILE, ON_PTX | ON_AMD},
    {"scaled_subnormals", WRONG_VALUE, ON_PTX},
    {"shared_alignments", WRONG_VALUE, ON_POCL | ON_INTEL},
    {"shared_privates", WRONG_VALUE, ON_INTEL},
    {"shifted_products", WRONG_VALUE, ON_X86 | ON_INTEL},
    {"short_shifts", WRONG_VALUE, ON_AMD},
    {"shrunken_variables", WRONG_VALUE, ON_SPIRV},
    {"side_entries", CRASH, ON_POCL},
    {"sign_bytes", WRONG_VALUE, ON_AMD},
    {"signless_logarithms", WRONG_VALUE, ON_POCL},
    {"skipped_barriers", WRONG_VALUE, ON_POCL},
    {"slow_passes", SLOW_COMPILE, ON_PTX | ON_AMD},
    {"stale_global_ids", WRONG_VALUE, ON_POCL},
    {"stale_ids", CRASH, ON_SPIRV},
    {"steps_from_zero", WRONG_VALUE, ON_POCL},
    {"stray_ones", WRONG_VALUE, ON_INTEL | IN_PLUGIN},
    {"subnormal_rests", WRONG_VALUE, ON_INTEL},
    {"sunken_loads", WRONG_VALUE, ON_AMD},
    {"switches", CRASH, ON_INTEL},
    {"top_shifts", WRONG_VALUE, ON_PTX},
    {"truth_tables", WRONG_VALUE, ON_AMD},
    {"undefined_padding", CRASH, ON_SPIRV},
    {"uneven_variables", WRONG_VALUE, ON_AMD},
    {"uniform_chains", SLOW_COMPILE, ON_CPUS},
    {"union_padding", WRONG_VALUE, ON_PTX | ON_AMD},
    {"unlinked_atomics", CRASH, ON_INTEL | IN_PLUGIN},
    {"unnamed_memory", WRONG_VALUE, ON_SPIRV},
    {"unordered_selects", WRONG_VALUE, ON_AMD},
    {"widened_truncations", CRASH, ON_SPIRV},
    {"wrapping_indices", WRONG_VALUE, ON_CPUS | ON_AMD},
    {"zero_remainders", WRONG_VALUE, ON_CPUS},
};
static bool is_off[COUNT(quirks)];

/* COUNT(quirks) for a name that is unknown. */
static size_t row_of(const char *name) {
    size_t row = 0;
    while (row < COUNT(quirks) && strcmp(quirks[row].name, name) != 0)
        row++;
    return row;
}

bool quirk_is_on(const char *name) {
    const size_t row = row_of(name);
    EXPECT(row < COUNT(quirks));
    return !is_off[row];
}

void turn_off_quirk(const char *name) {
    const size_t row = row_of(name);
    if (row == COUNT(quirks))
        die("'%s' is not a quirk; give one that `kport-opt --list-quirks` names", name);
    if (quirks[row].where & IN_PLUGIN)
        die("'%s' is a quirk of a plugin; run the program with KPORT_WITHOUT_QUIRK=%s", name, name);
    is_off[row] = true;
}

void print_quirks(void) {
    for (const struct quirk *q = quirks; q < quirks + COUNT(quirks); q++) {
        const char *images = "";
        for (size_t bit = 0; bit < COUNT(image_names); bit++)
            if (q->where >> bit & 1)
                images = text_of("%s%s%s", images, *images ? "," : "", image_names[bit]);
        printf("%s\t%s\t%s\t%s\n", q->name, fault_names[q->fault], images,
               q->where & IN_PLUGIN ? "plugin" : "kportcc");
    }
}
