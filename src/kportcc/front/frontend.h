/* clang, as far as bitcode that no pass has touched. */
#ifndef KPORTCC_FRONTEND_H
#define KPORTCC_FRONTEND_H

#include "kportcc/base/program.h"

words frontend_flags(const options *o, target_family family);
/* Reads the source alone, with line tables. Only this reading warns, and lists dependencies. */
const char *compile_for_analysis(const options *o, const char *dependency_file);
/* Reads the source with a family's entries. */
const char *compile_entries(const program *p, target_family family);

#endif
