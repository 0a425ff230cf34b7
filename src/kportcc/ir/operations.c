#include "operations.h"
#include "ir.h"
#include "names.h"

#include <ctype.h>
#include <string.h>

static const operation_facts operations[OPERATIONS] = {
    [OP_USES_BARRIER] = {.symbol = "kp_detail_uses_barrier",
                         .uses = KP_USES_BARRIER,
                         .threads_talk = true,
                         .stays_in_entry = true},
    [OP_USES_FENCE] = {.symbol = "kp_detail_uses_fence", .threads_talk = true},
    [OP_USES_BLOCK_FENCE] = {.symbol = "kp_detail_uses_block_fence"},
    [OP_USES_WARP] = {.symbol = "kp_detail_uses_warp",
                      .uses = KP_FEATURE_WARP,
                      .threads_talk = true,
                      .stays_in_entry = true},
    [OP_USES_MASKS] = {.symbol = "kp_detail_uses_masks", .has_masks = true},
    [OP_USES_GRID] = {.symbol = "kp_detail_uses_grid", .uses = KP_FEATURE_COOPERATIVE, .threads_talk = true},
    [OP_USES_ATOMIC64] = {.symbol = "kp_detail_uses_atomic64", .uses = KP_FEATURE_ATOMIC64},
    [OP_USES_REPORT] = {.symbol = "kp_detail_uses_report", .uses = KP_USES_REPORT},
    [OP_USES_RANK1] = {.symbol = "kp_detail_uses_rank1"},
    [OP_USES_BOX] = {.symbol = "kp_detail_uses_box"},
    [OP_USES_DYNAMIC_SHARED] = {.symbol = "kp_shared_dynamic", .uses = KP_USES_DYNAMIC_SHARED},
    [OP_INDEX_ALONG] = {.symbol = "kp_detail_index_along"},
    [OP_EXTENT_ALONG] = {.symbol = "kp_detail_extent_along"},
    [OP_WARP_SIZE] = {.symbol = "kp_warp_size"},
    [OP_LANE] = {.symbol = "kp_warp_lane"},
    [OP_BALLOT] = {.symbol = "kp_detail_ballot"},
    [OP_SYNC_WARP] = {.symbol = "kp_detail_sync_warp"},
    [OP_BIND] = {.symbol = "kp_detail_bind"},
    [OP_OFFER] = {.symbol = "kp_detail_offer"},
    [OP_CURRENT] = {.symbol = "kp_detail_current"},
    [OP_SITE] = {.symbol = "kp_detail_site"},
    [OP_DYNAMIC_SHARED] = {.symbol = "kp_detail_dynamic_shared"},
    [OP_LET_OTHERS_RUN] = {.symbol = "kp_detail_let_others_run",
                           .threads_talk = true,
                           .stays_in_entry = true},
    [OP_KEEP_IN_STEP] = {.symbol = "kp_detail_keep_in_step"},
    [OP_CONVERGED_LANES] = {.symbol = "kp_detail_converged_lanes",
                            .uses = KP_FEATURE_WARP,
                            .threads_talk = true,
                            .has_masks = true,
                            .stays_in_entry = true},
    [OP_FIRST_MASK] = {.symbol = "kp_detail_first_mask"},
    [OP_LANES_THAT_COME] = {.symbol = "kp_detail_lanes_that_come"},
    [OP_FAIL] = {.symbol = "kp_detail_fail", .uses = KP_USES_REPORT},
    [OP_INDEXED] = {.symbol = "kp_detail_indexed"},
    [OP_COUNTS_RUN] = {.symbol = "kp_detail_counts_run"},
    [OP_IS_SINGLE_THREAD_BLOCK] = {.symbol = "kp_detail_is_single_thread_block", .stays_in_entry = true},
    [OP_SUB_GROUP_SIZE] = {.symbol = "kp_detail_sub_group_size"},
    [OP_SPLIT_BARRIER] = {.symbol = "kp_detail_split_barrier"},
    [OP_END_THREAD] = {.symbol = "kp_detail_end_thread"},
    [OP_LANES_BALLOT] = {.symbol = "kp_detail_lanes_ballot"},
    [OP_LANES_SHUFFLE32] = {.symbol = "kp_detail_lanes_shuffle32"},
    [OP_LANES_SHUFFLE64] = {.symbol = "kp_detail_lanes_shuffle64"},
    [OP_LANES_SYNC] = {.symbol = "kp_detail_lanes_sync"},
    [OP_LANES_ASSUMED] = {.symbol = "kp_detail_lanes_assumed"},
    [OP_ROW_AXIS] = {.symbol = "kp_detail_row_axis"},
    [OP_JOINED_LENGTH] = {.symbol = "kp_detail_joined_length"},
    [OP_MEET_BLOCK] = {.symbol = "kp_detail_meet_block"},
    [OP_MEET_WARP] = {.symbol = "kp_detail_meet_warp"},
    [OP_PAUSE] = {.symbol = "kp_detail_pause"},
    [OP_RESUME] = {.symbol = "kp_detail_resume"},
    [OP_TAKES_ROUNDS] = {.symbol = "kp_detail_takes_rounds"},
    [OP_LANES_MAY_END] = {.symbol = "kp_detail_lanes_may_end"},
    [OP_CHECK_MEETING] = {.symbol = "kp_detail_meeting"},
    [OP_CHECK_LANES] = {.symbol = "kp_detail_lanes_meeting"},
    [OP_CHECK_LANES_SYNC] = {.symbol = "kp_detail_lanes_ordering"},
    [OP_CHECK_EVERYONE] = {.symbol = "kp_detail_everyone"},
    [OP_CHECK_BLOCK_SCOPE] = {.symbol = "kp_detail_block_scope"},
    [OP_GUARD_INDEX] = {.symbol = "kp_detail_guard_index"},
    [OP_REPORT_FAILURE] = {.symbol = "kp_detail_report_failure"},
    [OP_SET_PRINTED] = {.symbol = "kp_detail_set_printed"},
    [OP_PRINT] = {.symbol = "kp_detail_print_set", .uses = KP_USES_REPORT},
    [OP_MOVE] = {.symbol = "kp_detail_move"},
    [OP_FILL] = {.symbol = "kp_detail_fill"},
    [OP_WIDEN_HALF] = {.symbol = "kp_detail_widen_half"},
    [OP_WIDEN_BFLOAT] = {.symbol = "kp_detail_widen_bfloat"},
    [OP_NARROW_HALF] = {.symbol = "kp_detail_narrow_half"},
    [OP_NARROW_BFLOAT] = {.symbol = "kp_detail_narrow_bfloat"},
    [OP_STICKY_OF_DOUBLE] = {.symbol = "kp_detail_sticky_of_double"},
    [OP_STICKY_OF_INTEGER] = {.symbol = "kp_detail_sticky_of_integer"},
    [OP_OPEN_UPDATES] = {.symbol = "kp_detail_open_updates", .is_for_image = true},
    [OP_UPDATE_LATE] = {.symbol = "kp_detail_update_late", .is_for_image = true},
    [OP_UPDATE_ROW] = {.symbol = "kp_detail_update_row", .is_for_image = true},
    [OP_MIND_UPDATES] = {.symbol = "kp_detail_mind_updates", .is_for_image = true},
    [OP_SETTLE_UPDATES] = {.symbol = "kp_detail_settle_updates", .is_for_image = true},
};

static const char *const prefixes[] = {
    [ROLE_SIMPLE_ENTRY] = "kp_simple_",  [ROLE_GENERAL_ENTRY] = "kp_general_",
    [ROLE_FIBER] = "kp_fiber_",          [ROLE_TO_SPLIT] = "kp_split_",
    [ROLE_SPLIT_BLOCK] = "kp_whole_",    [ROLE_FLAT_BLOCK] = "kp_flat_",
    [ROLE_ATOMIC] = "kp_detail_atomic_", [ROLE_SHUFFLE] = "kp_detail_shuffle_",
    [ROLE_MEND] = "kp_detail_mend",      [ROLE_SELDOM] = "kp_detail_seldom_",
    [ROLE_DETAIL] = "kp_detail_",        [ROLE_KPORT] = "kp_",
};

static const char shared_prefix[] = "kp_detail_shared_";

operation operation_of(LLVMValueRef function) {
    if (!has_role(function, ROLE_KPORT))
        return OP_NONE;
    /* Each source has its own copy of a static function, and the linker numbers them. */
    const char *name = name_of(function);
    const size_t length = strcspn(name, ".");
    for (operation op = OP_NONE + 1; op < OPERATIONS; op++)
        if (!strncmp(name, operations[op].symbol, length) && !operations[op].symbol[length])
            return op;
    return OP_NONE;
}

operation operation_called(LLVMValueRef instruction) {
    return operation_of(callee_of(instruction));
}

const operation_facts *facts_of(operation op) {
    return &operations[op];
}

LLVMValueRef function_for(LLVMModuleRef module, operation op) {
    return LLVMGetNamedFunction(module, operations[op].symbol);
}

void erase_operation(LLVMModuleRef module, operation op) {
    LLVMValueRef callee = function_for(module, op);
    for (LLVMUseRef use; callee && (use = LLVMGetFirstUse(callee));)
        LLVMInstructionEraseFromParent(LLVMGetUser(use));
}

bool has_role(LLVMValueRef function, role r) {
    return starts_with(name_of(function), prefixes[r]);
}

bool is_entry(LLVMValueRef function) {
    return has_role(function, ROLE_SIMPLE_ENTRY) || has_role(function, ROLE_GENERAL_ENTRY) ||
           has_role(function, ROLE_FIBER);
}

bool is_outermost(LLVMValueRef function) {
    return is_entry(function) || has_role(function, ROLE_TO_SPLIT) || has_role(function, ROLE_SPLIT_BLOCK) ||
           has_role(function, ROLE_FLAT_BLOCK);
}

bool needs_no_guards(LLVMValueRef function) {
    return is_outermost(function) || has_role(function, ROLE_DETAIL);
}

const char *symbol_in_role(role r, const char *subject) {
    return text_of("%s%s", prefixes[r], subject);
}

const char *subject_of(LLVMValueRef function, role r) {
    return name_of(function) + strlen(prefixes[r]);
}

static bool is_one_of(LLVMValueRef atomic, const char *names) {
    const char *name = subject_of(atomic, ROLE_ATOMIC);
    return strstr(names, text_of(" %.*s ", (int)strcspn(name, "_"), name));
}

bool is_adding_atomic(LLVMValueRef function) {
    return is_one_of(function, " add sub ");
}

bool is_subtracting_atomic(LLVMValueRef function) {
    return is_one_of(function, " sub ");
}

bool is_commuting_atomic(LLVMValueRef function) {
    return is_one_of(function, " add sub min max and or xor ") &&
           LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) == LLVMIntegerTypeKind;
}

bool is_counting_atomic(LLVMValueRef function) {
    return is_one_of(function, " add sub inc dec ");
}

bool is_swapping_atomic(LLVMValueRef function) {
    return is_one_of(function, " cas ");
}

bool is_clearing_atomic(LLVMValueRef function) {
    return is_one_of(function, " exchange sub dec and xor ");
}

static bool is_in_section(LLVMValueRef global, const char *section) {
    const char *own = LLVMGetSection(global);
    return own && !strcmp(own, section);
}

bool is_shared_array(LLVMValueRef global) {
    return strstr(name_of(global), shared_prefix) != NULL;
}

const char *as_shared_array(const char *symbol) {
    return text_of("%s%s", shared_prefix, symbol);
}

bool is_host_shared_array(LLVMValueRef global) {
    return is_in_section(global, "kp_shared");
}

bool is_host_math(LLVMValueRef function) {
    return is_in_section(function, "kp_math");
}

const char *source_name(LLVMValueRef value) {
    const char *name = name_of(value);
    const bool is_cudas = starts_with(name, shared_prefix);
    name += is_cudas ? strlen(shared_prefix) : 0;
    const char *in_cpp = demangled(text_of("%.*s", (int)strcspn(name, "."), name));
    if (is_cudas && in_cpp)
        return strrchr(in_cpp, ':') ? strrchr(in_cpp, ':') + 1 : in_cpp;
    name = in_cpp ? in_cpp : name;
    const char *shared = strstr(name, shared_prefix), *dot = strchr(name, '.');
    if (shared)
        name = shared + strlen(shared_prefix);
    else if (in_cpp)
        return name;
    else if (LLVMIsAGlobalVariable(value) && dot && dot != name && !isdigit((unsigned char)dot[1]))
        name = dot + 1;
    return text_of("%.*s", (int)strcspn(name, "."), name);
}
