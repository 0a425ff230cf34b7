/* One pass of a radix sort. `table` has a row for each digit and a column for each part: first their counts,
 * and after a scan where each goes. */
#include "parts.h"

enum { WORD_BITS = 32, WORDS = FRAME / WORD_BITS };

KP_INLINE void move(void *to, uint64_t at, const void *from, kp_idx i, int bytes) {
    if (bytes)
        store(to, at, load(from, i, bytes), bytes);
}

/* A loop of its own, which on a CPU vectorises. */
KP_INLINE void find_digits(kp_acc acc, uint32_t *restrict digits, sort_pass pass, kp_idx first, kp_idx count,
                           int key_bytes) {
    FOR_BLOCK(i, acc, 0, count) {
        uint64_t bits = load(pass.from_keys, first + i, key_bytes);
        digits[i] =
            DIGITS - 1 & (key_bytes == 4 ? key_of_uint32_t((uint32_t)bits, pass.order) >> pass.shift
                                         : (uint32_t)(key_of_uint64_t(bits, pass.order) >> pass.shift));
    }
}

KP_INLINE void count_digits(kp_acc acc, partition parts, sort_pass pass, int key_bytes) {
    /* Several tallies, so that a run of one digit does not wait on one counter. */
    enum { TALLIES = 4 };
    KP_SHARED(uint32_t[DIGITS], tallies, TALLIES);
    KP_SHARED(uint32_t, digits, FRAME);
    range own = own_range(acc, parts);
    FOR_BLOCK(digit, acc, 0, DIGITS)
        for (int tally = 0; tally < TALLIES; tally++)
            tallies[tally][digit] = 0;
    kp_sync_block(acc);
    for (kp_idx first = own.first; first < own.end; first += FRAME) {
        kp_idx count = kp_min(own.end - first, (kp_idx)FRAME);
        find_digits(acc, digits, pass, first, count, key_bytes);
        FOR_BLOCK(i, acc, 0, count)
            kp_atomic_add(acc, &tallies[i & TALLIES - 1][digits[i]], 1, KP_SCOPE_BLOCK);
    }
    kp_sync_block(acc);
    FOR_BLOCK(digit, acc, 0, DIGITS) {
        uint32_t count = 0;
        for (int tally = 0; tally < TALLIES; tally++)
            count += tallies[tally][digit];
        pass.table[digit * parts.count + part_number(acc)] = count;
    }
}

/* How many of the frame's first `count` elements have the digit. */
KP_INLINE uint32_t holders(uint32_t (*masks)[DIGITS], uint32_t digit, uint32_t count) {
    uint32_t sum = 0;
    for (uint32_t word = 0; word * WORD_BITS < count; word++) {
        uint32_t left = count - word * WORD_BITS;
        sum += (uint32_t)__builtin_popcount(masks[word][digit] & (left < WORD_BITS ? (1U << left) - 1 : ~0U));
    }
    return sum;
}

/* Many threads keep the order by a mask for each digit, with a bit for each element of a frame. */
KP_INLINE void scatter(kp_acc acc, partition parts, sort_pass pass, int key_bytes) {
    KP_SHARED(uint64_t, next, DIGITS);
    KP_SHARED(uint32_t, digits, FRAME);
    KP_SHARED(uint32_t[DIGITS], masks, WORDS);
    range own = own_range(acc, parts);
    FOR_BLOCK(digit, acc, 0, DIGITS)
        next[digit] = pass.table[digit * parts.count + part_number(acc)];
    for (kp_idx first = own.first; first < own.end; first += FRAME) {
        kp_idx count = kp_min(own.end - first, (kp_idx)FRAME);
        find_digits(acc, digits, pass, first, count, key_bytes);
        if (!KP_SINGLE_THREAD_BLOCK) {
            FOR_BLOCK(digit, acc, 0, DIGITS)
                for (int word = 0; word < WORDS; word++)
                    masks[word][digit] = 0;
            kp_sync_block(acc);
            FOR_BLOCK(i, acc, 0, count)
                kp_atomic_or(acc, &masks[i / WORD_BITS][digits[i]], 1U << i % WORD_BITS, KP_SCOPE_BLOCK);
            kp_sync_block(acc);
        }
        FOR_BLOCK(i, acc, 0, count) {
            uint64_t at = KP_SINGLE_THREAD_BLOCK ? next[digits[i]]++
                                                 : next[digits[i]] + holders(masks, digits[i], (uint32_t)i);
            move(pass.to_keys, at, pass.from_keys, first + i, key_bytes);
            move(pass.to_values, at, pass.from_values, first + i, pass.value_bytes);
        }
        if (!KP_SINGLE_THREAD_BLOCK) {
            kp_sync_block(acc);
            FOR_BLOCK(digit, acc, 0, DIGITS)
                next[digit] += holders(masks, (uint32_t)digit, FRAME);
        }
    }
}

#define DEFINE_SORT(key_bytes)                                                                               \
    KP_KERNEL void count_digits_##key_bytes(kp_acc acc, partition parts, sort_pass pass) {                   \
        count_digits(acc, parts, pass, key_bytes);                                                           \
    }                                                                                                        \
    KP_KERNEL void scatter_##key_bytes(kp_acc acc, partition parts, sort_pass pass) {                        \
        scatter(acc, parts, pass, key_bytes);                                                                \
    }

DEFINE_SORT(4)
DEFINE_SORT(8)
