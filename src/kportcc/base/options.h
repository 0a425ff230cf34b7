#ifndef KPORTCC_OPTIONS_H
#define KPORTCC_OPTIONS_H

#include "targets.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_CUDA, LANGUAGE_HIP } language;

typedef struct place {
    const char *file;
    unsigned line, column;
} place;

/* A declaration that kportcc took out of a CUDA source. */
typedef struct skipped {
    const char *name;
    place place;
    const char *error; /* at that place; NULL for a host function */
} skipped;

/* What clang reads in the place of a file. */
typedef struct edited_file {
    const char *path, *copy;
} edited_file;

typedef struct source {
    const char *path;
    language language;
    words own_flags; /* for every reading of it */
    void *parsed;    /* by libclang */
    LIST(edited_file) edited_files;
    LIST(skipped) skipped;
} source;

static inline bool is_cpp(const source *s) {
    return s->language != LANGUAGE_C;
}

static inline bool is_cuda(const source *s) {
    return s->language >= LANGUAGE_CUDA;
}

typedef struct wanted_instance {
    const char *name, *expression;
} wanted_instance;

typedef struct options {
    LIST(source) sources;
    LIST(wanted_instance) instances;
    const char *output, *prefix;
    const char *c_standard, *cpp_standard; /* as flags; the second may be NULL */
    const char *include_folder;            /* holds kport/kernel.h */
    words source_flags;                    /* for every reading of each source */
    words warning_flags;                   /* for the one reading that reports */
    words silenced;                        /* kportcc's own warnings, by name */
    words defines;
    words dependency_flags;
    const char *dependency_file; /* NULL if none is wanted */
    const char *print_before;    /* the name of a pass, or "" */
    target_list targets;
    int level, gpu_level;
    enum { VECTORS_WHERE_FASTER, VECTORS_ALWAYS, VECTORS_NEVER } vectors;
    bool has_debug_info, exports, writes_launchers, fuses, reports, forces_fibers, adds_checks, is_verbose;
} options;

static inline bool has_cpp(const options *o) {
    FOR_EACH(s, o->sources)
        if (is_cpp(s))
            return true;
    return false;
}

#endif
