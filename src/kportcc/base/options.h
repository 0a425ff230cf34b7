#ifndef KPORTCC_OPTIONS_H
#define KPORTCC_OPTIONS_H

#include "targets.h"

typedef struct options {
    const char *source, *output, *prefix;
    const char *include_folder; /* holds kport/kernel.h */
    words source_flags;         /* for every reading of the source */
    words warning_flags;        /* for the one reading that reports */
    words silenced;             /* kportcc's own warnings, by name */
    words defines;
    words dependency_flags;
    const char *dependency_file; /* NULL if none is wanted */
    const char *print_before;    /* the name of a pass, or "" */
    target_list targets;
    int level, gpu_level;
    enum { VECTORS_WHERE_FASTER, VECTORS_ALWAYS, VECTORS_NEVER } vectors;
    bool has_debug_info, exports, writes_launchers, fuses, reports, forces_fibers, adds_checks, is_verbose;
} options;

#endif
