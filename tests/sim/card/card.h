/* What the interpreters share: a grid of warps that take turns, checked memory, and faults. */
#ifndef KP_SIM_CARD_H
#define KP_SIM_CARD_H

#include "control.h"

#include <setjmp.h>
#include <stddef.h>

enum { MOST_LANES = 64, MOST_PARAMS = 1024, MOST_PARAM_BYTES = 4096 };

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FOR_LANES(lane, mask)                                                                                \
    for (uint64_t left_##lane = (mask), lane = 0;                                                            \
         left_##lane && (lane = (uint64_t)__builtin_ctzll(left_##lane), 1); left_##lane &= left_##lane - 1)

static inline uint64_t low_bits(unsigned count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline uint64_t round_up(uint64_t n, uint64_t multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

/* ---- fault.c ---- */

/* CUDA's numbers. */
typedef enum fault_kind {
    NO_CODE = 209,
    BAD_IMAGE = 218,
    BAD_ADDRESS = 700,
    HANG = 702,
    BAD_INSTRUCTION = 715,
    MISALIGNED = 716,
    TRAP = 719
} fault_kind;

enum { FAULT_BYTES = 512 };

__attribute__((format(printf, 2, 3))) _Noreturn void fault(fault_kind kind, const char *format, ...);
/* Returns 0, or the kind of fault that ended `work`, with its text in `message`. */
int attempt(void (*work)(void *), void *argument, char message[FAULT_BYTES]);

/* Zeroed memory, which goes with its pool. */
typedef struct pool {
    struct chunk *last;
    size_t used, size;
} pool;

void *take(pool *p, size_t bytes);
char *take_text(pool *p, const char *text, size_t length);
void empty_pool(pool *p);

/* ---- Images and kernels ---- */

typedef enum region_kind { CONSTANT_REGION, DEVICE_REGION, HOST_REGION } region_kind;

/* A part of global memory. */
typedef struct region {
    uint64_t start, bytes;
    region_kind kind;
} region;

typedef struct layout {
    uint32_t count, bytes;
    struct {
        uint32_t offset, size;
    } params[MOST_PARAMS];
} layout;

typedef struct grid grid;
typedef struct warp warp;

typedef struct kernel {
    const char *name;
    layout layout;
    uint32_t lanes, most_threads, registers, stack_bytes, shared_bytes;
    uint32_t param_bytes; /* with those that the driver adds */
    size_t warp_bytes;    /* of the interpreter's own state */
    region own_memory[2]; /* the image's */
    const struct interpreter *interpreter;
    void *code;
} kernel;

/* All of these may fault. */
typedef struct interpreter {
    void *(*load)(pool *memory, const void *image, const char *processor);
    /* False if the image has no such kernel. */
    bool (*find)(void *image, const char *name, kernel *out);
    /* Optional. */
    void (*start_grid)(grid *g);
    void (*start_warp)(warp *w);
    /* Stops sooner if the warp waits or ends. */
    void (*run_warp)(warp *w, unsigned instructions);
    /* Optional. Of 0 bytes if the image has no such variable. */
    region (*find_variable)(void *image, const char *name);
} interpreter;

extern const interpreter ptx_interpreter, amd_interpreter;
/* For good. A stream must not call LLVM while the process destroys it. */
void stop_disassembling(void);

/* ---- grid.c ---- */

struct grid {
    const kernel *kernel;
    uint32_t blocks[3], threads[3], dynamic_shared_bytes;
    unsigned resident_blocks;
    uint64_t seed;
    bool withholds_packet;
    /* False if no live allocation holds the address. It then stays live until the launch ends. */
    bool (*find_region)(grid *g, uint64_t address, region *out);
    _Alignas(256) unsigned char params[MOST_PARAM_BYTES];
    unsigned char dispatch_packet[64];

    kp_sim_counts counts;
    region recent[8];
    unsigned recent_count;
    warp *running;
    pool memory;
};

/* The first that a thread has come to, and how many have come to it by the same way. */
typedef struct aligned_barrier {
    const char *instruction;
    uint64_t way;
    uint32_t threads;
} aligned_barrier;

typedef struct block {
    uint32_t index[3], shared_bytes;
    unsigned char *shared;
    warp *warps;
    unsigned living_warps, arrived_warps;
    uint32_t votes, last_votes; /* for a barrier that counts */
    aligned_barrier aligned;
} block;

struct warp {
    grid *grid;
    block *block;
    uint32_t first_thread;
    uint64_t lanes; /* those that have a thread */
    bool has_arrived, is_waiting, has_ended;
    unsigned char *stacks;
    void *state;
    const char *instruction; /* for a fault's message */
};

/* As attempt(). */
int run_grid(grid *g, char message[FAULT_BYTES]);
uint32_t thread_index(const warp *w, uint64_t lane, int axis);
/* A barrier has two halves. Warps that have ended are not waited for. */
void arrive(warp *w);
void await_others(warp *w);
void end_warp(warp *w);
uint64_t draw(grid *g);
void fill_with_garbage(grid *g, void *p, size_t bytes);

/* ---- access.c ---- */

typedef enum space { GENERIC_SPACE, GLOBAL_SPACE, SHARED_SPACE, PRIVATE_SPACE } space;

/* Where generic addresses reach the last two. No host memory lies there. */
#define SHARED_WINDOW (UINT64_C(1) << 56)
#define PRIVATE_WINDOW (UINT64_C(2) << 56)

typedef struct memory_access {
    space space;
    unsigned bytes, alignment;
    bool reads, writes;
    bool may_overrun;      /* up to the next multiple of its size, as a load that a compiler widened does */
    bool needs_own_memory; /* an atomic that PCIe does not carry */
} memory_access;

/* Checks and counts one instruction's access, and finds each lane's bytes. */
void locate(warp *w, const memory_access *a, const uint64_t *addresses, uint64_t mask, unsigned char **out);

/* ---- atomics.c ---- */

typedef enum atomic_kind {
    NOT_ATOMIC,
    ATOMIC_ADD,
    ATOMIC_SWAP,
    ATOMIC_CAS,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SIGNED_MIN,
    ATOMIC_SIGNED_MAX,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_FLOAT_ADD,
    ATOMIC_FLUSHING_ADD,
    ATOMIC_HALVES_ADD
} atomic_kind;

/* Returns the old value. */
uint64_t update_atomically(void *p, unsigned bytes, atomic_kind kind, uint64_t value, uint64_t expected);

#endif
