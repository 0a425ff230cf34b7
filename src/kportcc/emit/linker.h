/* lld as a library. A default blob has 13 images to link, and the program takes longer to start than to link
 * one. */
#ifndef KPORTCC_LINKER_H
#define KPORTCC_LINKER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes ld.lld's command line, and gives its exit status. It resets LLVM's options, so call it in a child. */
int run_linker(const char *const *command, size_t count);

#ifdef __cplusplus
}
#endif
#endif
