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
    uint64_t __answer, __mask;
    uint32_t __round, __value;
    int __waits, __lane;
    int __may_run;
    uint32_t __passes; /* of loops that seldom wait */
};

/* kportcc replaces each call of these with a constant. */
__attribute__((const)) int kp_detail_takes_rounds(void);
__attribute__((const)) int kp_detail_lanes_may_end(void);

/* In rounds, a thread jumps from a meeting to kp_detail_pause(), and from kp_detail_resume() back. */
void kp_detail_meet_block(void);
void kp_detail_meet_warp(void);
void kp_detail_pause(void);
void kp_detail_resume(void);

KP_INLINE void kp_detail_sync(kp_acc __acc) {
    __acc->__turn->__waits = KP_DETAIL_AT_BARRIER;
    kp_detail_meet_block();
    if (!kp_detail_takes_rounds())
        kp_detail_native_sync();
}

KP_INLINE void kp_detail_meet_lanes(kp_acc __acc, uint64_t __mask, int __purpose, uint32_t __value) {
    __acc->__turn->__waits = __purpose;
    __acc->__turn->__mask = __mask;
    __acc->__turn->__value = __value;
    kp_detail_meet_warp();
}

KP_INLINE uint64_t kp_detail_ballot(kp_acc __acc, uint64_t __mask, bool __predicate) {
    kp_detail_meet_lanes(__acc, __mask, KP_DETAIL_AT_BALLOT, __predicate);
    uint64_t __votes = kp_detail_takes_rounds() ? __acc->__turn->__answer
                                                : kp_detail_native_ballot(__acc, __mask, __predicate);
    return __acc->__has_masks ? __votes & __mask : __votes;
}

/* The lanes that are at this same place now. It waits for none. */
KP_INLINE uint64_t kp_detail_present_lanes(kp_acc __acc, uint64_t __site) {
    kp_detail_meet_lanes(__acc, __site, KP_DETAIL_AT_ROLL_CALL, 1);
#ifdef __NVPTX__
    return __nvvm_activemask();
#else
    return kp_detail_takes_rounds() ? __acc->__turn->__answer
                                    : kp_detail_native_ballot(__acc, UINT64_MAX, true);
#endif
}

/* A lane that has ended gives `absent`. */
KP_INLINE uint32_t kp_detail_shuffle32(kp_acc __acc, uint64_t __mask, uint32_t __value, int __lane,
                                       uint32_t __absent) {
    __acc->__turn->__lane = __lane;
    __acc->__turn->__answer = __absent;
    kp_detail_meet_lanes(__acc, __mask, KP_DETAIL_AT_SHUFFLE, __value);
    if (kp_detail_takes_rounds())
        return (uint32_t)__acc->__turn->__answer;
    const bool __has_ended =
        kp_detail_lanes_may_end() && !(kp_detail_native_ballot(__acc, __mask, true) >> __lane & 1);
    const uint32_t __moved = kp_detail_native_shuffle(__mask, __value, __lane);
    return __has_ended ? __absent : __moved;
}

/* Lanes in step that each take one lock, miss a second and let go would do so for ever. So in every other
 * round half of those that wait sit out, in every fourth three quarters, and so on. */
KP_INLINE bool kp_detail_sits_out(kp_acc __acc, uint32_t __round) {
    const uint32_t __lot =
        ((uint32_t)kp_detail_thread_number(__acc) * 0x9e3779b9U ^ __round * 0x85ebca6bU) * 0xc2b2ae35U;
    return __lot >> 16 & ((__round & -__round) - 1);
}

KP_INLINE bool kp_detail_is_time_to_give_way(kp_acc __acc) {
    return ++__acc->__turn->__passes % 64 == 0;
}

/* NVIDIA's cards let the others run by themselves. Elsewhere the kernel takes rounds. */
KP_INLINE void kp_detail_give_way(kp_acc __acc, bool __tries_locks) {
#ifdef __NVPTX__
    const uint32_t __tries = ++__acc->__turn->__round;
    if (__tries_locks && __tries % 64 == 0 && kp_detail_sits_out(__acc, __tries / 64))
        __asm__ volatile("nanosleep.u32 1000;");
#else
    __acc->__turn->__lane = 0;
    kp_detail_meet_lanes(__acc, 0, KP_DETAIL_AT_SHUFFLE, __tries_locks);
#endif
}

KP_INLINE void kp_detail_sync_warp(kp_acc __acc, uint64_t __mask) {
    __acc->__turn->__lane = 0;
    kp_detail_meet_lanes(__acc, __mask, KP_DETAIL_AT_SHUFFLE, 0);
    if (!kp_detail_takes_rounds())
        kp_detail_native_sync_warp(__mask);
}

/* The barrier of a round, for a kernel with warps. False if a lane of this one's mask is still at another
 * operation. */
KP_INLINE bool kp_detail_answer_warps(kp_acc __acc) {
    KP_DETAIL_SHARED uint32_t __values[1024];
    KP_DETAIL_SHARED unsigned char __has_come[1024];
    KP_DETAIL_SHARED uint64_t __masks[1024];
    struct kp_detail_turn *__turn = __acc->__turn;
    int __thread_id = kp_detail_thread_number(__acc), __first = __thread_id - kp_detail_lane(__acc);
    int __lanes = kp_min(__acc->__warp_size, kp_detail_thread_count(__acc) - __first);
    __values[__thread_id] = __turn->__value;
    __has_come[__thread_id] = __turn->__waits >= KP_DETAIL_AT_SHUFFLE;
    if (__acc->__has_masks)
        __masks[__thread_id] = __turn->__mask;
    kp_detail_native_sync();
    uint64_t __answer = 0;
    if (__turn->__waits == KP_DETAIL_AT_SHUFFLE)
        __answer =
            __has_come[__first + __turn->__lane] ? __values[__first + __turn->__lane] : __turn->__answer;
    if (__turn->__waits >= KP_DETAIL_AT_BALLOT)
        for (int __lane = 0; __lane < __lanes; __lane++)
            __answer |= (uint64_t)(__has_come[__first + __lane] & __values[__first + __lane]) << __lane;
    uint64_t __elsewhere = 0;
    if (__acc->__has_masks && __turn->__waits >= KP_DETAIL_AT_SHUFFLE)
        for (int __lane = 0; __lane < __lanes; __lane++)
            __elsewhere |=
                (uint64_t)(__has_come[__first + __lane] & (__masks[__first + __lane] != __turn->__mask))
                << __lane;
    const bool __is_roll_call = __turn->__waits == KP_DETAIL_AT_ROLL_CALL;
    const bool __is_stray = !(__turn->__mask >> kp_detail_lane(__acc) & 1); /* no lane would name it */
    const bool __is_answered = __is_roll_call || __is_stray || !(__elsewhere & __turn->__mask);
    if (__is_answered)
        __turn->__answer = __is_roll_call ? __answer & ~__elsewhere : __answer;
    return __is_answered;
}

/* False once every thread has ended. A block barrier opens when no warp has anything left to do. */
KP_INLINE bool kp_detail_next_round(kp_acc __acc, bool __has_warps) {
    /* The last even and odd round in which a thread had ended, was at a barrier, or was at a warp operation
     * or gave way. What these start as can cost an idle round at most. */
    KP_DETAIL_SHARED volatile uint32_t __last_seen[2][4];
    struct kp_detail_turn *__turn = __acc->__turn;
    uint32_t __round = ++__turn->__round;
    __last_seen[__round & 1][kp_min(__turn->__waits, KP_DETAIL_AT_SHUFFLE)] = __round;
    bool __is_answered = !__has_warps || kp_detail_answer_warps(__acc);
    if (__acc->__may_wait && __turn->__waits == KP_DETAIL_AT_SHUFFLE && !__turn->__mask && __turn->__value)
        __is_answered &= !kp_detail_sits_out(__acc, __round);
    kp_detail_native_sync();
    bool __warps_are_busy =
        (__has_warps || __acc->__may_wait) && __last_seen[__round & 1][KP_DETAIL_AT_SHUFFLE] == __round;
    __turn->__may_run =
        __is_answered & (__turn->__waits > (__warps_are_busy ? KP_DETAIL_AT_BARRIER : KP_DETAIL_ENDED));
    return __warps_are_busy | (__last_seen[__round & 1][KP_DETAIL_AT_BARRIER] == __round);
}

/* An entry's call of a kernel whose threads meet. */
#define KP_DETAIL_RUN_MEETING(has_warps, traits, call)                                                       \
    struct kp_detail_turn kp_turn = {.__may_run = 1};                                                        \
    kp_detail_set_traits(&kp_here, traits);                                                                  \
    kp_here.__turn = &kp_turn;                                                                               \
    do                                                                                                       \
        if (kp_turn.__may_run) {                                                                             \
            kp_detail_resume();                                                                              \
            call;                                                                                            \
            kp_turn.__waits = KP_DETAIL_ENDED;                                                               \
            kp_detail_pause();                                                                               \
        }                                                                                                    \
    while (kp_detail_takes_rounds() && kp_detail_next_round(&kp_here, has_warps))

#endif
