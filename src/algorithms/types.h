/* What the algorithms' host code and kernels share. */
#ifndef KP_ALGORITHMS_TYPES_H
#define KP_ALGORITHMS_TYPES_H

#include <kport/types.h>

enum { FRAME = 256, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

typedef struct range {
    kp_idx first, end;
} range;

/* `n` elements in `count` parts of `size`, one for each block. Only the last may be shorter. */
typedef struct partition {
    kp_idx n, size, count;
} partition;

/* Turns the bits of any type into an unsigned key, so that one kernel of each width serves all types. */
typedef struct key_order {
    uint64_t flip, flip_if_negative;
    uint64_t same_as_zero;
    uint64_t most_magnitude; /* above it lie the NaNs, which get the greatest key */
} key_order;

typedef struct sort_pass {
    void *to_keys, *from_keys, *to_values, *from_values;
    uint64_t *table;
    key_order order;
    int shift, value_bytes;
} sort_pass;

/* ---- For CPUs ---- */

enum { ROW_BYTES = 64 };

/* A sorting network takes a power of two of keys, in at least two rows. */
static inline kp_idx network_room(kp_idx n) {
    return (kp_idx)2 << (63 - __builtin_clzll((uint64_t)(n - 1) | ROW_BYTES / sizeof(uint32_t)));
}

/* The keys that a quicksort has yet to sort. Node 1 is all of them, and node i splits into 2i and 2i + 1. */
typedef struct quicksort_node {
    range keys;
    int64_t bound;
    bool has_bound;
} quicksort_node;

/* A stripe's zeros are set aside only if one is negative. Its NaNs follow them there. */
typedef struct stripe_ties {
    kp_idx zeros, zeros_aside, nans;
} stripe_ties;

/* A launch has a block for each of the `stripes` of each node at one `depth`. */
typedef struct quicksort_tree {
    void *keys, *aside; /* integers have no ties to set aside */
    kp_idx n;
    quicksort_node *nodes;
    kp_idx *lows;      /* for each block */
    stripe_ties *ties; /* for each stripe of node 1 */
    key_order order;
    int depth, stripes;
} quicksort_tree;

/* The steps of a split. One launch can take them all if each node is one stripe. */
enum { CHOOSE_BOUNDS = 1, PARTITION_STRIPES = 2, JOIN_STRIPES = 4 };

/* ---- For cuda and hip ---- */

enum {
    PACK_BYTES = 16,
    SCAN_ROWS = 6,
    SCAN_TILE_BYTES = FRAME * SCAN_ROWS * PACK_BYTES,
    COMPACTION_TILE = 16 * FRAME,
    SWEEP_THREADS = 512,
    NARROW_SWEEP_TILE = 18 * SWEEP_THREADS, /* for 32-bit keys alone */
    WIDE_SWEEP_TILE = 8 * SWEEP_THREADS,
    SWEEP_COUNT_BITS = 30
};

/* A pass of the sort, for the digit at one `place`. The three arrays start as zeros. */
typedef struct sweep {
    kp_idx n;
    uint32_t *tickets; /* for each place */
    uint32_t *totals;  /* for each place and digit */
    uint32_t *posts;   /* for each tile and digit */
    key_order order;
    uint64_t last_key; /* bits that come last in the order */
    int place, value_bytes;
} sweep;

#endif
