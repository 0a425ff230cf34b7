/* The types in a kernel's signature, as libclang sees them. */
#ifndef KPORTCC_TYPES_H
#define KPORTCC_TYPES_H

#include "cursors.h"

/* host_types.c */
/* The line that a host program includes to see a declaration: "" if it needs none, NULL if none will do. */
const char *host_include(const program *p, CXCursor declaration);
/* Spells a type for host programs and notes the headers that it needs. NULL if only the source knows it. */
const char *host_spelling(program *p, const source *s, CXType type);

/* types.c */
/* What a pointer points to, or an array holds. */
CXType inner_type(CXType type);
/* Refuses what has no one layout on all targets. Returns whether a pointer lies inside or behind the type. */
bool check_layout(CXType type, place where);
/* Notes each pointer in a value that lies at `offset` of the kernel's arguments. */
void find_pointers(kernel *k, CXType type, const char *name, size_t offset);

/* describe.c: adds the type, and each that it leads to, to the program's. */
const kp_type_info *describe_for_blob(program *p, CXType type);

/* signature.c */
void read_signature(program *p, kernel *k, CXCursor cursor);

#endif
