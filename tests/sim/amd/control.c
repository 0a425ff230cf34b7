/* Branches, barriers, waits, and the instructions that reach one lane. */
#include "amd.h"

enum { ALWAYS, IF_SCC, IF_VCC, IF_EXEC, UNLESS = 4 };
enum { SIGNAL = 1, WAIT = 2 };
enum { RETURN_ADDRESS = 1, JUMP = 2 };

static void run_nothing(wave *s, const instruction *in) {
    (void)s, (void)in;
}

static void run_branch(wave *s, const instruction *in) {
    unsigned test = in->variant & ~(unsigned)UNLESS;
    bool holds = test == IF_SCC    ? s->scalars[SCC]
                 : test == IF_VCC  ? read_scalar(s, VCC, s->lanes / 32)
                 : test == IF_EXEC ? running_lanes(s)
                                   : true;
    if (holds != !!(in->variant & UNLESS))
        s->pc += (u64)(4 * (s64)(s16)in->result.value);
}

static void run_jump(wave *s, const instruction *in) {
    const operand *target = in->variant & RETURN_ADDRESS ? &in->data[0] : &in->result;
    u64 next = in->variant & JUMP ? read_scalar(s, target->index, 2) : s->pc;
    if (in->variant & RETURN_ADDRESS)
        write_scalar(s, in->result.index, 2, s->pc);
    s->pc = next;
}

static void run_end(wave *s, const instruction *in) {
    (void)in;
    end_warp(s->warp);
}

static void run_trap(wave *s, const instruction *in) {
    (void)s, (void)in;
    fault(TRAP, "a trap");
}

static void run_barrier(wave *s, const instruction *in) {
    if (in->variant & SIGNAL)
        arrive(s->warp);
    if (in->variant & WAIT)
        await_others(s->warp);
}

static void run_wait(wave *s, const instruction *in) {
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        if (in->waits[counter] && s->issued[counter] - s->finished[counter] >= in->waits[counter])
            s->finished[counter] = s->issued[counter] - (in->waits[counter] - 1);
}

static u32 scalar_source(wave *s, const operand *o) {
    values value;
    read_operand(s, o, 1, value);
    return o->is_real ? (u32)from_f32((f32)to_f64(*value)) : (u32)*value;
}

static void run_indexing(wave *s, const instruction *in) {
    s->relative = in->variant;
    if (in->variant)
        s->scalars[M0] = scalar_source(s, &in->result) & 0xff;
}

static void run_read_lane(wave *s, const instruction *in) {
    u64 running = running_lanes(s);
    u32 lane = in->data[1].kind ? scalar_source(s, &in->data[1])
               : running        ? (u32)__builtin_ctzll(running)
                                : 0;
    write_scalar(s, in->result.index, 1, read_vector(s, in->data[0].index)[lane % s->lanes]);
}

static void run_write_lane(wave *s, const instruction *in) {
    written_vector(s, in->result.index)[scalar_source(s, &in->data[1]) % s->lanes] =
        scalar_source(s, &in->data[0]);
}

static void run_permute(wave *s, const instruction *in) {
    const u32 *addresses = read_vector(s, in->data[0].index), *brought = read_vector(s, in->data[1].index);
    u64 mask = running_lanes(s);
    /* RDNA keeps the halves of a wave of 64 apart. */
    u64 reach = s->code->image->generation == 9 ? 63 : 31;
    values out = {0};
    FOR_LANES(lane, mask) {
        u64 other = (lane & ~reach) | ((addresses[lane] + (u64)in->offsets[0]) / 4 & reach);
        out[lane] = mask >> other & 1 ? brought[other] : 0;
    }
    write_operand(s, &in->result, s->lanes, mask, out);
    s->vector_tickets[in->result.index][SHARED_MEMORY] = s->issued[SHARED_MEMORY];
}

static const struct {
    const char *names; /* each between spaces */
    handler *run;
    unsigned variant, counters;
} controls[] = {
    {" s_branch ", run_branch, ALWAYS, 0},
    {" s_cbranch_scc1 ", run_branch, IF_SCC, 0},
    {" s_cbranch_scc0 ", run_branch, UNLESS | IF_SCC, 0},
    {" s_cbranch_vccnz ", run_branch, IF_VCC, 0},
    {" s_cbranch_vccz ", run_branch, UNLESS | IF_VCC, 0},
    {" s_cbranch_execnz ", run_branch, IF_EXEC, 0},
    {" s_cbranch_execz ", run_branch, UNLESS | IF_EXEC, 0},
    {" s_getpc_b64 ", run_jump, RETURN_ADDRESS, 0},
    {" s_setpc_b64 ", run_jump, JUMP, 0},
    {" s_swappc_b64 ", run_jump, RETURN_ADDRESS | JUMP, 0},
    {" s_endpgm ", run_end, 0, 0},
    {" s_trap s_sethalt s_code_end ", run_trap, 0, 0},
    {" s_barrier ", run_barrier, SIGNAL | WAIT, 0},
    {" s_barrier_signal ", run_barrier, SIGNAL, 0},
    {" s_barrier_wait ", run_barrier, WAIT, 0},
    {" s_waitcnt s_wait_loadcnt s_wait_dscnt s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt ",
     run_wait, 0, 0},
    {" s_set_gpr_idx_on s_set_gpr_idx_off ", run_indexing, 0, 0},
    {" v_readlane_b32 v_readfirstlane_b32 ", run_read_lane, 0, 0},
    {" v_writelane_b32 ", run_write_lane, 0, 0},
    {" ds_bpermute_b32 ", run_permute, 0, 1 << SHARED_MEMORY},
    /* There are no caches, pipelines or outstanding stores here. */
    {" buffer_inv buffer_wbl2 buffer_invl2 buffer_wbinvl1 buffer_wbinvl1_vol global_inv ", run_nothing, 0,
     1 << VECTOR_MEMORY},
    {" s_nop v_nop s_sleep s_setprio s_clause s_delay_alu s_sendmsg s_inst_prefetch "
     "s_set_inst_prefetch_distance"
     " s_wait_alu s_waitcnt_depctr s_waitcnt_vscnt s_wait_storecnt s_wait_expcnt s_wait_samplecnt "
     "s_wait_bvhcnt"
     " buffer_gl0_inv buffer_gl1_inv global_wb s_dcache_wb ",
     run_nothing, 0, 0},
};

static void decode_wait(spelling *s, instruction *in) {
    const unsigned value = (unsigned)s->operands[0].value;
    const char *counter = s->mnemonic + strlen("s_wait_");
    if (!strcmp(s->mnemonic, "s_waitcnt")) {
        in->waits[VECTOR_MEMORY] = (unsigned)take_number(s, "vmcnt(", -1) + 1;
        in->waits[SHARED_MEMORY] = (unsigned)take_number(s, "lgkmcnt(", -1) + 1;
        /* Scalar loads come back in any order. */
        in->waits[SCALAR_MEMORY] = in->waits[SHARED_MEMORY] == 1;
        take_flag(s, "expcnt(");
    } else if (strstr(counter, "_dscnt")) {
        in->waits[VECTOR_MEMORY] = *counter == 'l' ? (value >> 8 & 63) + 1 : 0;
        in->waits[SHARED_MEMORY] = (value & 63) + 1;
    } else if (*counter == 'k') {
        in->waits[SCALAR_MEMORY] = value == 0;
    } else {
        in->waits[*counter == 'l' ? VECTOR_MEMORY : SHARED_MEMORY] = value + 1;
    }
}

bool decode_control(const amd_image *image, spelling *s, instruction *in) {
    (void)image;
    size_t length = strlen(s->mnemonic);
    char name[sizeof s->mnemonic + 2] = " ";
    memcpy(name + 1, s->mnemonic, length);
    name[length + 1] = ' ';
    size_t row = 0;
    while (row < LENGTH(controls) && !strstr(controls[row].names, name))
        row++;
    if (row == LENGTH(controls))
        return false;
    in->run = controls[row].run;
    in->variant = controls[row].variant;
    in->counters = controls[row].counters;
    in->result = s->operands[0];
    memcpy(in->data, s->operands + 1, sizeof in->data);
    in->offsets[0] = take_number(s, "offset:", 0);
    if (in->run == run_wait)
        decode_wait(s, in);
    if (in->run == run_indexing)
        in->variant = take_flag(s, "gpr_idx(DST) ")    ? RELATIVE_RESULT
                      : take_flag(s, "gpr_idx(SRC0) ") ? RELATIVE_SOURCE
                                                       : 0;
    if (in->run == run_nothing)
        *s->modifiers = '\0';
    return true;
}
