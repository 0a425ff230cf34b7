/* Barriers and warp operations in GPU images. Where a target's own would go wrong, kportcc has a block run in
 * rounds: one loop, in which each thread runs to its next meeting or to its end, and then all pass the same
 * barrier. docs/barriers.md says when. */
#ifndef KPORT_KERNEL_TARGET_ROUNDS_H
#define KPORT_KERNEL_TARGET_ROUNDS_H

#include <kport/kernel/acc.h>

enum {
    KP_DETAIL_ENDED,
    KP_DETAIL_AT_BARRIER,
    KP_DETAIL_AT_SHUFFLE,
    KP_DETAIL_AT_BALLOT,
    KP_DETAIL_AT_ROLL_CALL
};

/* A thread's part in a round. Padding would stay behind on the stack. */
struct kp_detail_turn {
    uint64_t answer, mask;
    uint32_t round, value;
    int waits, lane;
    int64_t may_run;
};

/* kportcc replaces each call of these with a constant. */
__attribute__((const)) int kp_detail_takes_rounds(void);
__attribute__((const)) int kp_detail_lanes_may_end(void);

/* In rounds, a thread jumps from a meeting to kp_detail_pause(), and from kp_detail_resume() back. */
void kp_detail_meet_block(void);
void kp_detail_meet_warp(void);
void kp_detail_pause(void);
void kp_detail_resume(void);

KP_INLINE void kp_detail_sync(kp_acc acc) {
    acc->turn->waits = KP_DETAIL_AT_BARRIER;
    kp_detail_meet_block();
    if (!kp_detail_takes_rounds())
        kp_detail_native_sync();
}

KP_INLINE void kp_detail_meet_lanes(kp_acc acc, uint64_t mask, int purpose, uint32_t value) {
    acc->turn->waits = purpose;
    acc->turn->mask = mask;
    acc->turn->value = value;
    kp_detail_meet_warp();
}

KP_INLINE uint64_t kp_detail_ballot(kp_acc acc, uint64_t mask, bool predicate) {
    kp_detail_meet_lanes(acc, mask, KP_DETAIL_AT_BALLOT, predicate);
    uint64_t votes =
        kp_detail_takes_rounds() ? acc->turn->answer : kp_detail_native_ballot(acc, mask, predicate);
    return acc->has_masks ? votes & mask : votes;
}

/* The lanes that are at this same place now. It waits for none. */
KP_INLINE uint64_t kp_detail_present_lanes(kp_acc acc, uint64_t site) {
    kp_detail_meet_lanes(acc, site, KP_DETAIL_AT_ROLL_CALL, 1);
#ifdef __NVPTX__
    return __nvvm_activemask();
#else
    return kp_detail_takes_rounds() ? acc->turn->answer : kp_detail_native_ballot(acc, UINT64_MAX, true);
#endif
}

/* A lane that has ended gives the caller its own value. */
KP_INLINE uint32_t kp_detail_shuffle32(kp_acc acc, uint64_t mask, uint32_t value, int lane) {
    acc->turn->lane = lane;
    kp_detail_meet_lanes(acc, mask, KP_DETAIL_AT_SHUFFLE, value);
    if (kp_detail_takes_rounds())
        return (uint32_t)acc->turn->answer;
    if (kp_detail_lanes_may_end())
        lane = kp_detail_native_ballot(acc, mask, true) >> lane & 1 ? lane : kp_detail_lane(acc);
    return kp_detail_native_shuffle(mask, value, lane);
}

KP_INLINE void kp_detail_sync_warp(kp_acc acc, uint64_t mask) {
    acc->turn->lane = 0;
    kp_detail_meet_lanes(acc, mask, KP_DETAIL_AT_SHUFFLE, 0);
    if (!kp_detail_takes_rounds())
        kp_detail_native_sync_warp(mask);
}

/* The barrier of a round, for a kernel with warps. False if a lane of this one's mask is still at another
 * operation. */
KP_INLINE bool kp_detail_answer_warps(kp_acc acc) {
    KP_DETAIL_SHARED uint32_t values[1024];
    KP_DETAIL_SHARED unsigned char has_come[1024];
    KP_DETAIL_SHARED uint64_t masks[1024];
    struct kp_detail_turn *turn = acc->turn;
    int thread = kp_detail_thread_number(acc), first = thread - kp_detail_lane(acc);
    int lanes = kp_min(acc->warp_size, kp_detail_thread_count(acc) - first);
    values[thread] = turn->value;
    has_come[thread] = turn->waits >= KP_DETAIL_AT_SHUFFLE;
    if (acc->has_masks)
        masks[thread] = turn->mask;
    kp_detail_native_sync();
    turn->answer = 0;
    if (turn->waits == KP_DETAIL_AT_SHUFFLE)
        turn->answer = values[has_come[first + turn->lane] ? first + turn->lane : thread];
    if (turn->waits >= KP_DETAIL_AT_BALLOT)
        for (int lane = 0; lane < lanes; lane++)
            turn->answer |= (uint64_t)(has_come[first + lane] & values[first + lane]) << lane;
    uint64_t elsewhere = 0;
    if (acc->has_masks && turn->waits >= KP_DETAIL_AT_SHUFFLE)
        for (int lane = 0; lane < lanes; lane++)
            elsewhere |= (uint64_t)(has_come[first + lane] & (masks[first + lane] != turn->mask)) << lane;
    if (turn->waits == KP_DETAIL_AT_ROLL_CALL)
        turn->answer &= ~elsewhere;
    return turn->waits == KP_DETAIL_AT_ROLL_CALL || !(elsewhere & turn->mask);
}

/* False once every thread has ended. A block barrier opens when no warp has anything left to do. */
KP_INLINE bool kp_detail_next_round(kp_acc acc, bool has_warps) {
    /* The last even and odd round in which a thread had ended, was at a barrier, or was at a warp operation.
     * What these start as can cost an idle round at most. */
    KP_DETAIL_SHARED volatile uint32_t last_seen[2][4];
    struct kp_detail_turn *turn = acc->turn;
    uint32_t round = ++turn->round;
    last_seen[round & 1][kp_min(turn->waits, KP_DETAIL_AT_SHUFFLE)] = round;
    bool is_answered = !has_warps || kp_detail_answer_warps(acc);
    kp_detail_native_sync();
    bool warps_are_busy = has_warps && last_seen[round & 1][KP_DETAIL_AT_SHUFFLE] == round;
    turn->may_run = is_answered & (turn->waits > (warps_are_busy ? KP_DETAIL_AT_BARRIER : KP_DETAIL_ENDED));
    return warps_are_busy | (last_seen[round & 1][KP_DETAIL_AT_BARRIER] == round);
}

/* An entry's call of a kernel whose threads meet. */
#define KP_DETAIL_RUN_MEETING(has_warps, masks, call)                                                        \
    struct kp_detail_turn kp_turn = {.may_run = true};                                                       \
    kp_here.has_masks = masks;                                                                               \
    kp_here.turn = &kp_turn;                                                                                 \
    do                                                                                                       \
        if (kp_turn.may_run) {                                                                               \
            kp_detail_resume();                                                                              \
            call;                                                                                            \
            kp_turn.waits = KP_DETAIL_ENDED;                                                                 \
            kp_detail_pause();                                                                               \
        }                                                                                                    \
    while (kp_detail_takes_rounds() && kp_detail_next_round(&kp_here, has_warps))

#endif
