/* clang, as far as bitcode that no pass has touched. */
#ifndef KPORTCC_FRONTEND_H
#define KPORTCC_FRONTEND_H

#include "kportcc/base/program.h"

/* frontend.c */
words frontend_flags(const options *o, target_family family);
/* Reads the source alone, with line tables. Only this reading warns, and lists dependencies. */
const char *compile_for_analysis(const options *o, const char *dependency_file);
/* Reads the source with a family's entries. */
const char *compile_entries(const program *p, target_family family);

/* scan.c: finds the kernels and their signatures. */
void scan_source(program *p);

/* entries.c: the C that wraps each kernel in a family's entries. */
bytes entry_source(const program *p, target_family family);

/* includes.c: the line that includes `path`, as seen from `folder` if that is not NULL. */
const char *include_line(const char *path, const char *folder);

#endif
