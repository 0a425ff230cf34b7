/* How a contender says that this machine cannot run it. Any other status but 0 is a failure. */
#ifndef KP_BENCH_SKIPPING_H
#define KP_BENCH_SKIPPING_H

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

static inline _Noreturn void skip(const char *why) {
    puts(why);
    exit(EXIT_SKIPPED);
}

#endif
