/* An interpreter of AMD's GCN 5, CDNA and RDNA 2 to 4, after their ISA manuals. LLVM's disassembler turns
 * each instruction into text, for the card's own processor, when a wave first comes to it. */
#ifndef KP_SIM_AMD_H
#define KP_SIM_AMD_H

#include "card/card.h"
#include "card/lanes.h"

/* Scalar registers with a name. Up to EXEC they have the hardware's numbers. */
enum { VCC = 106, TTMP = 108, M0 = 124, EXEC = 126, FLAT_SCRATCH = 128, SCC = 130, SCALARS };
enum { FIRST_ACCUMULATOR = 256, VECTORS = 512, MOST_OPERANDS = 6 };

/* Where the simulated card pretends that a wave's scratch memory is. */
#define SCRATCH_BASE (UINT64_C(0x7f12) << 32 | 0xfffff000)
enum { SCRATCH_WAVE_OFFSET = 0x4000 };

typedef struct instruction instruction;

/* ---- metadata.c ---- */

/* A value in the MessagePack note. A missing one reads as 0, or as empty. */
typedef const unsigned char *item;

item member(item map, const char *key);
u64 number_of(item number_or_array);
item first_of(item array);
item after(item any);
bool is_text(item text, const char *wanted);

/* ---- image.c ---- */

typedef struct amd_image {
    pool *memory;
    const unsigned char *file;
    unsigned char *loaded;
    region segments[2], text;
    item metadata;
    const char *processor;
    int generation;
    /* What varies within a generation. */
    bool packs_thread_ids, sets_up_scratch, has_device_atomics_on_host;
    _Atomic(const instruction *) *decoded[2]; /* for each word of the text, in waves of 32 and of 64 */
} amd_image;

typedef struct descriptor {
    u32 shared_bytes, stack_bytes, param_bytes, reserved;
    s64 entry_offset;
    u32 more_reserved[5], resources3, resources1, resources2;
    u16 properties, preloaded;
} descriptor;

typedef struct amd_code {
    amd_image *image;
    const descriptor *descriptor;
    item params;
    u32 vectors, accumulators;
} amd_code;

void *load_hsaco(pool *memory, const void *file, const char *processor);
bool find_amd_kernel(void *image, const char *name, kernel *out);

/* ---- disassemble.c ---- */

const instruction *instruction_at(amd_image *image, u64 pc, unsigned lanes);

/* ---- syntax.c ---- */

typedef enum operand_kind { NO_OPERAND, CONSTANT_OPERAND, SCALAR_OPERAND, VECTOR_OPERAND } operand_kind;

typedef struct operand {
    operand_kind kind;
    value_type type;
    u16 index, count; /* of registers */
    u8 shift, bits;   /* the part of a register that is meant; with no bits, all of it */
    bool extends_sign, is_negated, is_absolute;
    bool keeps_rest;          /* a write of a part leaves the other bits alone */
    bool is_literal, is_real; /* a constant that follows the instruction, or is the double in `value` */
    u64 value;
} operand;

/* An instruction as the disassembler spells it. */
typedef struct spelling {
    char mnemonic[48];
    unsigned count;
    operand operands[MOST_OPERANDS];
    char modifiers[256]; /* each between spaces */
} spelling;

void read_spelling(const char *text, size_t length, spelling *out);
/* Removes a modifier, and gives what followed its name; NULL if there is none. A name without a value ends in
 * a space. */
const char *take_modifier(spelling *s, const char *name, char value[32]);
bool take_flag(spelling *s, const char *name);
s64 take_number(spelling *s, const char *name, s64 otherwise);
/* Removes a part of the mnemonic, or puts another in its place. */
bool replace_part(spelling *s, const char *part, const char *replacement);

/* ---- The decoded form ---- */

typedef struct wave wave;
typedef void handler(wave *s, const instruction *in);

enum { RELATIVE_SOURCE = 1, RELATIVE_RESULT = 8 };

typedef struct computation {
    const operation *operation;
    operand result, flag, sources[4];
    const operation *clamps; /* a float result to 0..1 */
} computation;

/* Loads and stores are outstanding until a wait. Before gfx12, one counter serves the last two. */
enum { VECTOR_MEMORY, SHARED_MEMORY, SCALAR_MEMORY, COUNTERS };

struct instruction {
    handler *run;
    const char *text;
    unsigned bytes;
    bool is_scalar;
    unsigned count;   /* of parts: a packed or dual instruction reads for both before it writes */
    unsigned variant; /* an atomic_kind, or what another handler chooses by */
    computation parts[2];
    operand result, address, base, data[2];
    s64 offsets[2];
    memory_access access;
    unsigned counters;        /* a bit for each that it raises */
    unsigned waits[COUNTERS]; /* 1 more than may stay outstanding, or 0 */
};

/* Each is false for what it does not know. */
bool decode_control(const amd_image *image, spelling *s, instruction *in);
bool decode_memory(const amd_image *image, spelling *s, instruction *in);
bool decode_computation(const amd_image *image, spelling *s, instruction *in);

/* ---- wave.c ---- */

struct wave {
    warp *warp;
    const amd_code *code;
    unsigned lanes, relative;
    u64 pc;
    u32 scalars[SCALARS + 1];
    /* A register may be read once `finished` has reached its ticket, on each counter. */
    u32 issued[COUNTERS], finished[COUNTERS], scalar_tickets[SCALARS], vector_tickets[VECTORS][2];
    _Alignas(64) u32 vectors[VECTORS][MOST_LANES];
};

/* ---- registers.c ---- */

typedef u64 values[MOST_LANES] __attribute__((aligned(64)));

u64 running_lanes(const wave *s);
u64 read_scalar(const wave *s, unsigned index, unsigned count);
void write_scalar(wave *s, unsigned index, unsigned count, u64 value);
/* These fault past the registers that the kernel asked for, and the first also before a load's wait. */
const u32 *read_vector(wave *s, unsigned index);
u32 *written_vector(wave *s, unsigned index);
void read_operand(wave *s, const operand *o, unsigned lanes, values out);
void write_operand(wave *s, const operand *o, unsigned lanes, u64 mask, const values from);

#endif
