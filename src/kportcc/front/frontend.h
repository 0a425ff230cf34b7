/* clang, as far as bitcode that no pass has touched. */
#ifndef KPORTCC_FRONTEND_H
#define KPORTCC_FRONTEND_H

#include "kportcc/base/program.h"

/* flags.c: a NULL source stands for C of kport's own. */
words frontend_flags(const options *o, const source *s, target_family family);
/* With no entries before it. */
words flags_alone(const options *o, const source *s, target_family family);
/* Whether the file is the system's, the compiler's or kport's. */
bool is_library_file(const options *o, const char *path);

/* frontend.c */
/* Reads the source alone, with line tables. Only this reading warns, and lists dependencies. */
const char *compile_for_analysis(const options *o, const source *s);
bytes dependency_rules(const options *o);
/* Reads each source with a family's entries. kport's own part may follow, in one more file. */
words compile_entries(const program *p, target_family family);
/* The functions of <kport/kernel/supplied>. */
const char *compile_supplied(const options *o, target_family family);

/* listings.c: makes bitcode of IR that clang has written as text, and spoils that text. */
bytes bitcode_of_listing(bytes text, target_family family);

/* parse.c */
/* Has libclang read each source, and settles its own flags and edits. Most errors are left to
 * compile_for_analysis(). */
void parse_sources(options *o);
/* Once more, after a change to either. */
void parse_again(const options *o, source *s);
typedef enum thoroughness {
    QUICKLY,
    /* These go on after any error. */
    WITH_DIRECTIVES, /* notes what the preprocessor passes over */
    WITH_INSTANCES   /* of templates, and with the warnings about constants */
} thoroughness;
void parse_for(const options *o, source *s, target_family family, thoroughness how);
/* Where the source defines a symbol, or else declares it. The line is 0 if it does neither. */
place place_of_symbol(const source *s, const char *symbol);

/* host_code.c */
/* Reads a HIP source, and gives the lanes that it takes a wavefront to have, or 0. */
unsigned find_lanes(const options *o, source *s);
/* Edits a CUDA source until only what a device needs is left, as C++. */
void skip_host_code(const options *o, source *s);

/* omissions.c: NULL unless a declaration of that name was taken out. */
const skipped *find_skipped(const source *s, const char *name);

/* reliance.c: errors where a kernel might mean something else, had nothing been taken out. */
void refuse_reliance_on_skipped(const options *o, const source *s);

/* atomics.c */
void refuse_fractions_in_atomics(const source *s);

/* unreached.c */
typedef struct reached_function {
    const char *symbol;
    unsigned line; /* 0 if it has none */
} reached_function;

/* What the kernels need on this machine. */
typedef LIST(reached_function) reach;

/* Edits a source until a family's compiler has none of the host's code to trip on. */
void skip_unreached(const options *o, source *s, reach reached, target_family family);

/* plain.c: whether every family will read the same files of the user's, and refuse nothing in them. */
bool reads_alike_everywhere(const options *o, const source *s);

/* scan.c: finds the kernels and the device variables. */
void scan_sources(program *p);

/* entries.c */
/* The C that kportcc's passes add calls of. */
const char *support_text(target_family family);
/* The source, and after it the text that wraps each of its kernels in a family's entries. */
bytes entry_source(const program *p, const source *s, target_family family, bool has_support);
/* The name of a pointer to it, which the entries of a C++ source define. */
const char *kernel_handle(const kernel *k);
const char *variable_handle(const variable *v);

/* includes.c: the line that includes `path`, as seen from `folder` if that is not NULL. */
const char *include_line(const char *path, const char *folder);

/* folding.c: comes after the last reading by libclang. `has_lost_values` tells that clang has folded
 * something into no value. Returns whether the text has changed. */
bool forestall_folding(const options *o, source *s, bool has_lost_values);

#endif
