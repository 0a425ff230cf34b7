#ifndef KPORTCC_OPTIONS_H
#define KPORTCC_OPTIONS_H

#include "targets.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CPP } language;

typedef struct source {
    const char *path;
    language language;
    words own_flags; /* for every reading of it */
    void *parsed;    /* by libclang */
} source;

static inline bool is_cpp(const source *s) {
    return s->language != LANGUAGE_C;
}

typedef struct options {
    LIST(source) sources;
    const char *output, *prefix;
    const char *c_standard, *cpp_standard; /* as flags */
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
