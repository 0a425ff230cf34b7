/* What kportcc knows about a module. */
#ifndef KPORTCC_PROGRAM_H
#define KPORTCC_PROGRAM_H

#include "blob/blob.h"
#include "options.h"

/* How its source knows a kernel or a device variable. */
typedef struct definition {
    const struct source *source;
    const char *symbol;     /* for this machine; another target may mangle it differently */
    const char *expression; /* names it after the source's last line */
} definition;

typedef struct param {
    const char *name;
    const char *type;      /* as the source spells it */
    const char *host_type; /* as a host program can */
    struct place place;
    size_t size, alignment, offset;
    size_t class_size; /* of the C++ class that it points to, else 0 */
    bool is_pointer, is_reference, is_restrict, is_bool, is_view;
    bool is_by_address; /* the host cannot name its type, and so points to its bytes */
    const kp_type_info *description;
} param;

typedef struct kernel {
    kp_blob_kernel spec;
    struct place place;
    struct definition definition;
    const char *symbol; /* once the sources are linked */
    LIST(param) params;
    LIST(kp_blob_pointer) pointers;
    const char *template_name; /* NULL unless it is an instance */
    const char *shared_bytes_fn, *schedule_fn;
    unsigned thread_axes; /* how many a block is expected to have. On a CPU one with more runs a slower way */
    bool threads_talk;    /* it reaches a barrier, a fence or a warp operation */
    bool has_box;         /* it has kp_for_elements_nd */
    bool has_masks;       /* one of those is a masked form */
    bool may_wait;        /* it has a loop that may wait for another thread */
    struct place wait;    /* the first of those */
    bool runs_in_step;    /* its lanes talk through volatile memory, with no barrier */
    struct place apart;   /* has a file if the lanes of a mask may meet in two places */
    bool is_apart_in_rows; /* even where the rows of a block are whole warps */
} kernel;

/* The least that it accepts, as the runtime chooses. */
static inline unsigned cpu_warp_size(const kernel *k) {
    uint32_t sizes = k->spec.uses & KP_FEATURE_WARP ? k->spec.warp_sizes : 0;
    return sizes ? sizes & -sizes : 1;
}

static inline bool threads_meet(const kernel *k) {
    return k->spec.uses & (KP_USES_BARRIER | KP_FEATURE_WARP) || k->may_wait;
}

static inline bool may_turn_box(const kernel *k) {
    return k->has_box && k->spec.rank > 1 && !threads_meet(k);
}

typedef struct variable {
    kp_blob_variable spec;
    struct place place;
    struct definition definition;
    const char *symbol;    /* once the sources are linked */
    const char *host_type; /* of an element, for an array */
    bool is_read_only, holds_pointers;
} variable;

typedef struct program {
    struct options options;
    LIST(kernel) kernels;
    LIST(variable) variables;
    kp_type_info *types;
    uint32_t type_count;
    words type_includes; /* the lines that the generated header needs */
    words host_fn_includes, defined_host_fns;
    words source_includes;         /* of the sources that define a mark's host function themselves */
    words dead_symbols;            /* undefined, and named only by C++ code that never runs */
    words analysed;                /* each source's bitcode for this machine */
    const struct layouts *layouts; /* of the structs in that */
    bool skips_host_code;          /* in the process that tries a family again */
    bool is_checked;               /* in the process that builds a checked image */
} program;

/* diagnostics.c: each message is given once, and stop_on_errors() ends kportcc if there was an error. */
__attribute__((format(printf, 2, 3))) void error_at(place where, const char *format, ...);
/* Obeys -w and -Werror. One that ends in "[-Wname]" also obeys -Werror=name and -Wno-error=name. */
__attribute__((format(printf, 2, 3))) void warning_at(place where, const char *format, ...);
/* A note that stands alone. */
__attribute__((format(printf, 2, 3))) void inform_at(place where, const char *format, ...);
/* Adds to the last message, unless that had been given before. */
__attribute__((format(printf, 2, 3))) void note_at(place where, const char *format, ...);
void stop_on_errors(void);
void obey_warning_flags(const options *o);

#endif
