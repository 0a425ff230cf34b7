/* The types that the conformance kernels share with their cases. */
#ifndef KP_CONFORMANCE_TYPES_H
#define KP_CONFORMANCE_TYPES_H

#include <kport/types.h>

typedef enum colour { RED = 1, BLUE = 7 } colour;

typedef struct mixed {
    char letter;
    long wide;
    short few[3];
    unsigned low : 3, high : 9;
    union {
        float real;
        int whole;
    };
} mixed;

typedef struct padded {
    _Alignas(32) int value;
} padded;

typedef struct __attribute__((packed)) packed {
    char letter;
    long wide;
} packed;

/* Here it is the typedef, and not the struct, that has the alignment. */
typedef struct {
    long value;
} loose __attribute__((aligned(2)));
typedef struct {
    long value;
} strict __attribute__((aligned(16)));

typedef struct cache_line {
    _Alignas(64) int value;
} cache_line;

enum { SOME_STACK_WORDS = 400, DEEP_STACK_WORDS = 25000 };

typedef struct largest {
    unsigned char bytes[888];
} largest;

typedef struct view {
    const int *from;
    int *to;
    kp_idx count;
} view;

typedef struct node {
    struct node *next;
    int value;
} node;

typedef struct thread_place {
    kp_vec extent[6], index[6];
} thread_place;

/* What one thread met in a loop. The hash depends on the order. */
typedef struct trail {
    uint64_t count, hash;
} trail;

/* The number is how many bounds the loop is given. */
typedef enum loop_form {
    ELEMENTS_0,
    ELEMENTS_1,
    ELEMENTS_2,
    GROUP_ELEMENTS_0,
    GROUP_ELEMENTS_1,
    GIVEN_GROUP,
    INDEPENDENT_GROUPS_0,
    INDEPENDENT_GROUPS_1,
    INDEPENDENT_ELEMENTS_0,
    INDEPENDENT_ELEMENTS_1,
    INDEPENDENT_ELEMENTS_2,
    BOX_0,
    BOX_1,
    BOX_2,
    LOOP_FORMS
} loop_form;

typedef struct walk {
    loop_form form;
    int axis;
    bool names_axis; /* _x, _y or _z, rather than _along */
    kp_vec first, end;
    kp_idx skipped;       /* `continue` at this index */
    uint64_t break_count; /* `break` at this many visits */
} walk;

static inline void note_visit(trail *t, kp_idx a, kp_idx b, kp_idx c) {
    t->count++;
    t->hash = ((t->hash * 1000003 + (uint64_t)a) * 1009 + (uint64_t)b) * 101 + (uint64_t)c + 1;
}

enum {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_EXCHANGE,
    ATOMIC_CAS,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_OPS
};

typedef struct lane_result {
    uint64_t ballot, active;
    int64_t from_xor;
    int size, lane, all, any, from_up, from_down, from_outside, scan;
    float from_index;
} lane_result;

/* From the lanes whose number is a multiple of 3, or from the others. */
typedef struct masked_result {
    uint64_t mask, ballot;
    int64_t from_xor;
    int all, any, from_index, from_up, from_down, handed_over, afterwards;
} masked_result;

#endif
