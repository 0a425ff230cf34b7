#ifndef KPORTCC_OPTIONS_H
#define KPORTCC_OPTIONS_H

#include "place.h"
#include "targets.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_CUDA, LANGUAGE_HIP } language;

/* What a kernel must do for a declaration's absence to change its meaning, rather than give an error. */
typedef enum hazard {
    HAZARD_NONE,
    HAZARD_IF_ASKED,    /* name it without running it, as in decltype */
    HAZARD_IF_DETECTED, /* name it, and choose among templates by what compiles */
    HAZARD_IF_NAMED
} hazard;

/* A declaration, or the body of one, that kportcc took out of a source. */
typedef struct skipped {
    const char *name;
    struct place place;
    const char *error; /* at that place; NULL for a host function */
    enum hazard hazard;
    const char *scope; /* the class or namespace that has it, or "" */
    bool is_member;
    words types; /* the words of its head, by which an operator or a library may find it */
} skipped;

/* What clang reads in the place of a file. */
typedef struct edited_file {
    const char *path, *copy;
} edited_file;

typedef struct source {
    const char *path;
    enum language language;
    unsigned lanes;  /* that its warps have on every device, or 0 */
    words own_flags; /* for every reading of it */
    void *parsed;    /* by libclang */
    LIST(edited_file) edited_files;
    LIST(struct skipped) skipped;
    words skipped_classes;
    words open_libraries; /* files that are edited although they are not the user's */
    bool is_hosted;       /* its host code needs more of the libraries than kernels get */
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
    words own_error_flags;                 /* -Werror= and -Wno-error= of those */
    words defines;
    words skipped_headers; /* patterns */
    words dependency_flags;
    const char *dependency_file; /* NULL if none is wanted */
    const char *print_before;    /* the name of a pass, or "" */
    target_list targets;
    const char *only; /* the target of the one device to build for, or NULL */
    int level, gpu_level;
    enum { VECTORS_WHERE_FASTER, VECTORS_ALWAYS, VECTORS_NEVER } vectors;
    bool has_debug_info, exports, writes_launchers, fuses, reports, forces_fibers, adds_checks;
    bool is_verbose, verifies;
} options;

static inline bool has_cpp(const options *o) {
    FOR_EACH(s, o->sources)
        if (is_cpp(s))
            return true;
    return false;
}

#endif
