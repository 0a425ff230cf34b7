/* Compaction by words of 64 flags, each in the way that suits how many it keeps. */
#include "cpu_rows.h"

enum { FLAGS = 64, FEW_KEPT = 8, GROUP_WORDS = 8 };

typedef VECTOR(uint32_t, GROUP_WORDS) group;

/* For each mask of a group's words, a hexadecimal digit for each that it keeps. */
#define DIGIT(mask, i) ((uint32_t)((mask) >> (i) & 1) * (i) << 4 * __builtin_popcount((mask) % (1 << (i))))
#define PICK(m)                                                                                              \
    (DIGIT(m, 1) | DIGIT(m, 2) | DIGIT(m, 3) | DIGIT(m, 4) | DIGIT(m, 5) | DIGIT(m, 6) | DIGIT(m, 7))
#define PICK_WIDE(m) PICK(((m) & 1) * 3 | ((m) & 2) * 6 | ((m) & 4) * 12 | ((m) & 8) * 24)

static const uint32_t narrow_picks[] = {EACH_BYTE(PICK)};
static const uint32_t wide_picks[] = {SIXTEEN(PICK_WIDE, 0)};

KP_INLINE uint64_t flags_at(const uint8_t *keep) {
    VECTOR(uint8_t, FLAGS) bytes;
    READ(bytes, keep);
    VECTOR(bool, FLAGS) truths = __builtin_convertvector(bytes, VECTOR(bool, FLAGS));
    uint64_t flags;
    READ(flags, &truths);
    return flags;
}

KP_INLINE kp_idx count_in(const uint8_t *keep, range own) {
    kp_idx count = 0;
    for (; own.first + FLAGS <= own.end; own.first += FLAGS)
        count += __builtin_popcountll(flags_at(keep + own.first));
    for (; own.first < own.end; own.first++)
        count += keep[own.first] != 0;
    return count;
}

/* No branch to mispredict: each group is written whole, and the next overwrites what it did not keep. */
KP_INLINE void copy_groups(char *restrict to, const char *restrict from, uint64_t flags, int bytes) {
    const int in_group = (int)sizeof(group) / bytes;
    for (kp_idx i = 0; i < FLAGS; i += in_group, flags >>= in_group) {
        uint64_t mask = flags % (1U << in_group);
        group words, picks = (bytes == 4 ? narrow_picks : wide_picks)[mask];
        READ(words, from + i * bytes);
        words = __builtin_shufflevector(words, picks >> (group){0, 4, 8, 12, 16, 20, 24, 28});
        WRITE(to, words);
        to += (kp_idx)__builtin_popcountll(mask) * bytes;
    }
}

/* Fills `to` up to `end`, and writes nothing past that. */
KP_INLINE void copy_kept(char *restrict to, const char *end, const char *restrict from,
                         const uint8_t *restrict keep, range own, int bytes) {
    kp_idx i = own.first;
    for (; to < end && i + FLAGS <= own.end; i += FLAGS) {
        uint64_t flags = flags_at(keep + i);
        if (!flags)
            continue;
        kp_idx kept = __builtin_popcountll(flags);
        if (kept == FLAGS)
            __builtin_memcpy(to, from + i * bytes, FLAGS * (size_t)bytes);
        else if (kept > FEW_KEPT && end - to >= kept * bytes + (kp_idx)sizeof(group))
            copy_groups(to, from + i * bytes, flags, bytes);
        else
            for (uint64_t at = 0; flags; flags &= flags - 1)
                store(to, at++, load(from, i + __builtin_ctzll(flags), bytes), bytes);
        to += kept * bytes;
    }
    for (; to < end; to += keep[i++] ? bytes : 0)
        store(to, 0, load(from, i, bytes), bytes);
}

KP_KERNEL void cpu_count_kept(kp_acc acc, partition parts, uint64_t *counts, const uint8_t *keep) {
    ONLY_FOR_ONE_THREAD();
    counts[part_number(acc)] = (uint64_t)count_in(keep, own_range(acc, parts));
}

/* A lone part needs no `ends`: it counts for itself, and tells `count`, unless that is NULL. */
#define DEFINE_COPY(U)                                                                                       \
    KP_KERNEL void cpu_copy_kept_##U(kp_acc acc, partition parts, U *to, const U *from, const uint8_t *keep, \
                                     const uint64_t *ends, void *count) {                                    \
        ONLY_FOR_ONE_THREAD();                                                                               \
        range own = own_range(acc, parts);                                                                   \
        kp_idx part = part_number(acc);                                                                      \
        uint64_t first = part ? ends[part - 1] : 0, end = ends ? ends[part] : (uint64_t)count_in(keep, own); \
        copy_kept((char *)(to + first), (char *)(to + end), (const char *)from, keep, own, sizeof(U));       \
        if (count)                                                                                           \
            WRITE(count, end);                                                                               \
    }

DEFINE_COPY(uint32_t)
DEFINE_COPY(uint64_t)
