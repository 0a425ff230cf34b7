/* An interpreter of PTX, after NVIDIA's "Parallel Thread Execution ISA". It takes no recursion, so each
 * function's registers and stack frame have one fixed place. */
#ifndef KP_SIM_PTX_H
#define KP_SIM_PTX_H

#include "card/card.h"
#include "card/lanes.h"

enum { LANES = 32, MOST_OPERANDS = 6 };

/* ---- text.c ---- */

/* A name, a number, a string or one other character. It is empty at the end of the text. */
typedef struct token {
    const char *start;
    size_t length;
} token;

typedef const char *cursor;

token next_token(cursor *at);
token peek_token(cursor at);
bool is(token t, const char *text);
/* Takes the next token only if it is this. */
bool accept(cursor *at, const char *text);
void expect(cursor *at, const char *text);
bool is_number(token t);
/* An integer, or a float's bits. */
u64 read_number(cursor *at);
/* Of a type such as `b32`; 0 for another word. */
unsigned type_bytes(const char *name, size_t length);
_Noreturn void refuse(const char *what, token t);

typedef enum symbol_kind {
    REGISTER_SYMBOL,
    KERNEL_PARAM,
    PRIVATE_VARIABLE, /* on the stack, or a parameter of a call */
    SHARED_VARIABLE,
    DYNAMIC_SHARED,
    CONSTANT_VARIABLE,
    GLOBAL_VARIABLE,
    FUNCTION_SYMBOL,
    LABEL_SYMBOL
} symbol_kind;

typedef struct symbol {
    struct symbol *next, *same_hash;
    token name;
    symbol_kind kind;
    u64 address; /* or the number of a register, or of an instruction */
    u64 count, element_bytes, alignment;
    cursor text; /* a function's definition, a variable's first value, or the labels of a table */
    bool is_entry;
    struct symbol *params, *result;
} symbol;

typedef struct scope {
    symbol *buckets[1024];
} scope;

symbol *look_up(const scope *s, token name);
symbol *declare(pool *memory, scope *s, symbol added);
/* Reads from after the state space to the end of the name and its size. */
symbol read_declaration(cursor *at, symbol_kind kind);

static inline u64 symbol_bytes(const symbol *s) {
    return s->count * s->element_bytes;
}

/* ---- module.c ---- */

typedef struct ptx_module {
    pool *memory;
    scope names;
    region variables[2];
    bool is_from_nvcc;
} ptx_module;

void *load_ptx(pool *memory, const void *text, const char *processor);
region find_ptx_variable(void *module, const char *name);

/* ---- compile.c ---- */

typedef enum operand_kind {
    CONSTANT_OPERAND,
    REGISTER_OPERAND,
    PARAMS_ADDRESS,
    DYNAMIC_SHARED_ADDRESS,
    LANE_NUMBER,
    LANES_BELOW,
    THREAD_INDEX,
    THREAD_COUNT,
    BLOCK_INDEX,
    BLOCK_COUNT,
    LABEL_OPERAND,
    DISCARDED
} operand_kind;

/* Its value is that of its kind, plus `offset`. */
typedef struct operand {
    operand_kind kind;
    u32 index; /* of a register, or of an axis */
    u8 bytes;  /* of a register */
    bool is_negated, is_private;
    u64 offset;
} operand;

typedef struct instruction instruction;
typedef struct ptx_warp ptx_warp;
typedef void handler(ptx_warp *s, const instruction *in, u32 mask);

struct instruction {
    handler *run;
    const char *text;
    bool has_guard, steers; /* the lanes that fail the guard of one that steers go their own way */
    bool flushes, saturates, is_signed, polls, is_implied;
    bool lingers;                  /* a store that other warps may see late */
    bool is_aligned, is_condition; /* a barrier, and what all threads must evaluate alike for its sake */
    u8 count, first_list;          /* operands, and how many of them stood in the first braces */
    int rounding;                  /* as <fenv.h> has it, where 0 is to the nearest */
    unsigned variant;              /* an atomic_kind, or what another handler chooses by */
    memory_access access;
    const operation *operation;
    const u32 *targets;
    operand guard, operands[MOST_OPERANDS];
};

typedef struct ptx_code {
    instruction *instructions;
    u32 start, registers;
} ptx_code;

bool compile_ptx(void *module, const char *name, kernel *out);

/* ---- conditions.c ---- */

/* For one function. */
void mark_conditions(pool *scratch, instruction *code, u32 first, u32 end);

/* ---- decode.c ---- */

/* Fills in what an opcode says, once the operands are read. */
void decode_opcode(token opcode, bool is_in_entry, instruction *in);

/* ---- warp.c ---- */

/* One that only its own warp sees yet. */
typedef struct late_store {
    u32 lanes, bytes;
    unsigned char *places[LANES];
    u64 values[LANES];
} late_store;

struct ptx_warp {
    warp *warp;
    u32 pc, active; /* the lanes that run now, all at one instruction */
    u32 rejoin;     /* the first place where others are ready */
    u32 living, ready, syncing, at_barrier;
    u32 carries;
    unsigned polls;
    bool yields;
    late_store late;
    u32 pcs[LANES];
    u64 ways[LANES]; /* a hash of how each lane has evaluated the conditions */
    u64 brought[4][LANES];
    bool *is_filled; /* a register gets its garbage when it is first wanted */
    _Alignas(64) u64 registers[][LANES];
};

size_t ptx_warp_bytes(u32 registers);
/* `spare` is for a value that is not simply a register. */
const u64 *read_operand(ptx_warp *s, const operand *o, u64 spare[LANES]);
void write_operand(ptx_warp *s, const operand *o, const u64 values[LANES], u32 mask);

enum { PLAIN_BARRIER, COUNT_VOTES, ALL_VOTES, ANY_VOTES, SAME_VOTES, BALLOT_VOTES };
handler run_branch, run_indexed_branch, run_call, run_return, run_exit, run_trap, run_sleep, run_barrier;
/* The lanes that meet, once each living one of the mask has come, here or to another instruction of this
 * kind. Until then it is 0, and these lanes wait. The last operands are the `sources`, and the very last is
 * the mask; they go into `brought`. */
u32 gather_lanes(ptx_warp *s, const instruction *in, unsigned sources);
/* Lets those go on. There is a result for each operand before the sources. */
void answer_lanes(ptx_warp *s, const instruction *in, unsigned sources, const u64 *const results[], u32 met);

/* ---- execute.c ---- */

enum { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR };
enum {
    TAKES_CARRY = 1,
    GIVES_CARRY = 2,
    SUBTRACTS = 4,
    ADDS_LOW_PRODUCT = 8,
    ADDS_HIGH_PRODUCT = 16,
    HAS_64_BITS = 32
};
/* Lets the other warps see the late store. */
void publish(ptx_warp *s);
handler run_full_fence, run_with_carry, run_match, run_reduction;
handler run_nothing, run_operation, run_pack, run_unpack, run_load, run_store, run_atomic, run_private_copy,
    run_shuffle, run_vote, run_warp_barrier, run_active_mask;

#endif
