// The splitter. It turns one thread's code into a whole block's, by cutting it at its barriers and making
// each piece a loop over the threads. Else each thread would need a fiber. docs/barriers.md has an example.
// Expects: each kernel inlined into the functions that <kport/kernel/target/cpu_entry.h> has for a thread.
// Leaves: each of those as loops over threads, marked for the vectoriser, or else as `return false`, so that
// the entry goes on to its next way. No barrier is left.
//
// This file chooses what to split, and tells the user. split_function.cpp has the steps for one function:
//
//   rows.cpp        without barriers, chooses the axis of the rows; joining.cpp sees if blocks may join
//   strides.cpp     turns loops that stride by the grid or the block inside out
//   slots.cpp       has a block take its slots from a counter all at once
//   divergence.cpp  finds the values that differ between threads, and the detours that only some threads take
//   leaving.cpp     if a detour has a barrier, takes the ways out of the kernel from the picture
//   rounds.cpp      if one still has, rebuilds the function as one loop around one barrier
//   stretches.cpp   cuts the code into stretches, at each barrier and each uniform branch
//   carry.cpp       brings each varying value from its own stretch to those that use it
//   loops.cpp       moves a stretch's uniform work in front of it, and wraps the rest in loops over threads
#include "block.hpp"
#include "kportcc/cpu/cpu.hpp"

using namespace llvm;
using namespace kport;

namespace {

void decline(Function &f) {
    Function *refusal =
        Function::Create(f.getFunctionType(), Function::InternalLinkage, "kp_no_split", f.getParent());
    IRBuilder<> b(BasicBlock::Create(f.getContext(), "", refusal));
    b.CreateRet(b.getFalse());
    f.replaceAllUsesWith(refusal);
    f.eraseFromParent();
}

// Each host family would say the same.
bool warns(const unit &u, const char *warning) {
    const options &o = u.program->options;
    const target *first = o.targets.items;
    while (!is_host(first->family))
        first++;
    return first->family == u.family && !has_word(o.warning_flags, "-w") && !has_word(o.silenced, warning);
}

bool is_above_one(const Value *number) {
    return isa<ConstantInt>(number) && cast<ConstantInt>(number)->getSExtValue() > 1;
}

// Short loops are unrolled by now, and branches on kp_warp_size() are gone.
void mind_assumed_lanes(const unit &u, const kernel &k, Function &f) {
    for (Instruction &call : make_early_inc_range(instructions(f))) {
        if (!is_call_of(call, OP_LANES_ASSUMED))
            continue;
        if (!k.spec.warp_sizes && warns(u, "assumed-lanes") &&
            (is_above_one(call.getOperand(0)) || is_above_one(call.getOperand(1))))
            warning_at(
                place_in_ir(wrap(&call), k.place),
                "kernel '%s' asks kp_warp_size(), so on a CPU it has warps of one lane, where the lane of "
                "this shuffle is out of range; for 32 lanes, mark it with KP_WARP_SIZE(32) [-Wassumed-lanes]",
                k.spec.name);
        call.eraseFromParent();
    }
}

const char *why_fibers_are_wanted(const options &o) {
    return o.forces_fibers ? "--fibers was given" : o.level == 0 ? "the host images are at -O0" : nullptr;
}

void tell_entry(const unit &u, Function &entry, Joining joining) {
    for (Instruction &call : make_early_inc_range(instructions(entry)))
        if (is_call_of(call, {OP_ROW_AXIS, OP_JOINED_LENGTH})) {
            call.replaceAllUsesWith(ConstantInt::getSigned(
                call.getType(),
                is_call_of(call, OP_ROW_AXIS) ? static_cast<int>(joining.axis) : joining.length));
            call.eraseFromParent();
        }
    // The way that is not taken would cost time to compile.
    if (u.program->options.level > 0)
        run_on(entry, "sroa,sccp,simplifycfg");
}

bool goes_by_elements(const unit &u, const kernel &k) {
    return has_element_loops(wrap(&entry_of(u, k, ROLE_SIMPLE_ENTRY)));
}

void note_shape(const unit &u, const kernel &k, const Outcome &outcome, Joining joining, unsigned axis,
                bool has_threads) {
    auto note = [&](bool holds, const char *text) {
        if (holds)
            add_note(u.program, &k, u.family, REMARK_NOTE, text);
    };
    const unsigned along = may_turn_box(&k) ? axis : joining.axis;
    note(has_threads && joining.length, "on a CPU neighbouring blocks run as one");
    note(along, text_of("on a CPU its lanes lie along %c, as its memory does", "xyz"[along]));
    note(has_threads && outcome.sweeps, "on a CPU a stride loop is turned inside out");
    note(outcome.pools_slots, "on a CPU a block takes all its slots with one atomic");
}

Outcome split(const unit &u, const kernel &k, role way) {
    Function *f = unwrap(u.module)->getFunction(symbol_in_role(way, k.spec.name));
    EXPECT(f && is_code_of_a_thread(*f));
    const bool is_usual = way == ROLE_TO_SPLIT;
    Outcome outcome{{why_fibers_are_wanted(u.program->options)}};
    Obstacle &obstacle = outcome.obstacle;
    const bool is_plain = knows_its_block(*f);
    Joining joining;
    unsigned axis = 0;
    if (!obstacle.reason) {
        prepare_for_split(*f);
        mind_assumed_lanes(u, k, *f);
        axis = is_plain ? axis_along_memory(*f, k.thread_axes) : 0;
        // Joined blocks would share one set of it.
        if (is_plain && !has_shared_memory(k))
            joining = lay_rows(*f, axis);
        // Of the lanes of a vector only one would get a lock.
        const Rows rows{is_usual ? k.thread_axes : 1, cpu_warp_size(&k), is_usual && !k.may_wait,
                        joining.length != 0, is_plain && goes_by_elements(u, k)};
        const bool is_apart = is_usual ? k.is_apart_in_rows : k.apart.file != nullptr;
        if (is_apart)
            obstacle.reason = "the other lanes of this mask may be on the other side of a branch";
        else
            outcome = split_at_barriers(*f, rows);
        if (!obstacle.reason)
            note_shape(u, k, outcome, joining, axis, !rows.are_rare);
        if (obstacle.reason && threads_meet(&k) && (is_usual || !is_apart) && warns(u, "fibers"))
            warning_at(is_apart && k.apart.line ? k.apart
                       : obstacle.blamed        ? place_in_ir(wrap(obstacle.blamed), k.place)
                                                : k.place,
                       "on a CPU kernel '%s' may run on fibers, many times more slowly: %s [-Wfibers]",
                       k.spec.name, obstacle.reason);
    }
    if (is_plain)
        tell_entry(u, entry_of(u, k, ROLE_GENERAL_ENTRY), joining);
    if (may_turn_box(&k))
        tell_entry(u, entry_of(u, k, ROLE_SIMPLE_ENTRY), {axis});
    if (may_turn_box(&k) && axis)
        advise_division(entry_of(u, k, ROLE_GENERAL_ENTRY),
                        axis == 1 ? KP_ADVICE_RUNS_ALONG_Y : KP_ADVICE_RUNS_ALONG_Z);
    if (obstacle.reason)
        decline(*f);
    else if (is_usual)
        f->addFnAttr(Attribute::AlwaysInline);
    return outcome;
}

void split_kernel(const unit &u, const kernel &k) {
    const Outcome usual = split(u, k, ROLE_TO_SPLIT);
    if (!threads_meet(&k))
        return;
    const bool needs_fibers = split(u, k, ROLE_FLAT_BLOCK).obstacle.reason || k.spec.uses & KP_FEATURE_WARP;
    if (!needs_fibers)
        drop_fiber(u.module, &k);
    const char *refusal = usual.obstacle.reason;
    add_note(u.program, &k, u.family, refusal || usual.takes_rounds ? REMARK_ADVICE : REMARK_NOTE,
             refusal              ? text_of("on a CPU its barriers run on fibers: %s", refusal)
             : usual.takes_rounds ? "on a CPU it is split into rounds, which is slower: threads may part "
                                    "before a barrier, or wait for another"
                                  : "on a CPU it is split into loops at its barriers");
}

// In an entry these are in branches that never run, which -O0 keeps.
void erase_split_operations(Function &entry) {
    for (Instruction &i : make_early_inc_range(instructions(entry)))
        if (is_barrier(i) || is_warp_operation(i) || is_call_of(i, OP_LANES_ASSUMED)) {
            if (!i.use_empty())
                i.replaceAllUsesWith(PoisonValue::get(i.getType()));
            i.eraseFromParent();
        }
}

} // namespace

void split_kernels(unit *u) {
    FOR_EACH(k, u->program->kernels)
        if (!u->program->is_checked)
            split_kernel(*u, *k);
    for (Function &f : *unwrap(u->module))
        if (is_entry(wrap(&f)))
            erase_split_operations(f);
}
