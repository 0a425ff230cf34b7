#ifndef KPORTCC_NAMES_H
#define KPORTCC_NAMES_H

#ifdef __cplusplus
extern "C" {
#endif

/* A C++ name with its scopes, and without a function's parameters. NULL if the symbol is not mangled. */
const char *demangled(const char *symbol);

#ifdef __cplusplus
}
#endif
#endif
