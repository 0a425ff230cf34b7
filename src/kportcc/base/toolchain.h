/* Where clang and libclc are. The build gives each as a whole path, or as one from kportcc's own folder. */
#ifndef KPORTCC_TOOLCHAIN_H
#define KPORTCC_TOOLCHAIN_H

#include "tool/tool.h"

#include <stdlib.h>

static inline const char *toolchain_path(const char *configured) {
    const char *path = *configured == '/' ? configured : beside_program(configured),
               *real = realpath(path, NULL);
    return real && *configured != '/' ? real : path;
}

#endif
