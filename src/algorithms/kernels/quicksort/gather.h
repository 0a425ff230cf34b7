/* Moves a vector's chosen lanes to its front, by tables. AVX2 has no instruction for that, and AVX-512's
 * takes over a hundred cycles on Zen 4 in the one form that portable code can ask for. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_GATHER_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_GATHER_H

#include "keys.h"

/* For a mask of 8 lanes, these have a byte with the number of each lane that is set, or of each that is not.
 */
#define SET_BELOW(mask, i) __builtin_popcount((mask) % (1 << (i)))
#define AT_FRONT(mask, i) ((uint64_t)((mask) >> (i) & 1) * (i) << 8 * SET_BELOW(mask, i))
#define AT_BACK(mask, i) ((uint64_t)(~(mask) >> (i) & 1) * (i) << 8 * (7 - (i) + SET_BELOW(mask, i)))
#define ALL_LANES(f, m) (f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | f(m, 7))
#define BOTH_ENDS(mask) (ALL_LANES(AT_FRONT, mask) | ALL_LANES(AT_BACK, mask))

#if KEY_BITS == 64
/* The halves of keys are what moves. Lanes that a vector lacks count as set, and fall between the two ends.
 */
#define PICK(mask, i) (BOTH_ENDS((mask) | (0x100 - (1 << LANES))) >> 8 * PLACE(mask, i) & 7)
#define PLACE(mask, i) ((i) < __builtin_popcount(mask) ? (i) : (i) + 8 - LANES)
#define HALVES(i, mask) (PICK(mask, i) * 0x202 + 0x100)
#define ALL_HALVES(mask) {EACH_LANE(HALVES, mask)}
#endif

#if LANES == 16
/* The upper 8 lanes go into the gap between the two ends of the lower 8. */
#define AROUND_GAP(mask) {ALL_LANES(AT_FRONT, mask), ALL_LANES(AT_BACK, mask)}
#define FOR_GAP(mask) {0, BOTH_ENDS(mask) | 0x0808080808080808}
static const _Alignas(16) uint64_t picks[][2] = {EACH_BYTE(AROUND_GAP)};
static const _Alignas(16) uint64_t upper_picks[][2] = {EACH_BYTE(FOR_GAP), {0}};
#elif LANES == 4
static const _Alignas(8) uint16_t picks[][LANES] = {SIXTEEN(ALL_HALVES, 0)};
#elif KEY_BITS == 64
static const _Alignas(16) uint16_t picks[][LANES] = {EACH_BYTE(ALL_HALVES)};
#else
static const uint64_t picks[] = {EACH_BYTE(BOTH_ENDS)};
#endif

/* The chosen lanes keep their order. The others follow, from the last to the first. */
KP_INLINE vector gather(vector keys, vector is_chosen, kp_idx *out_chosen) {
    typedef VECTOR(int32_t, VECTOR_BYTES / 4) words;
    size_t mask = lanes_where(is_chosen);
    VECTOR(uint8_t, VECTOR_BYTES / 4) places;
    READ(places, &picks[mask % 256]);
#if LANES == 16
    VECTOR(uint8_t, LANES) upper;
    READ(upper, (const char *)upper_picks + 16 * (mask / 256) + 8 - __builtin_popcountll(mask % 256));
    places |= upper;
#endif
    *out_chosen = __builtin_popcountll(mask);
    return (vector)__builtin_shufflevector((words)keys, __builtin_convertvector(places, words));
}

#endif
