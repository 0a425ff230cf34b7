/* What LLVM's vectoriser and kport's say of each loop. */
#ifndef KPORTCC_LOOP_REMARKS_H
#define KPORTCC_LOOP_REMARKS_H

#include "kportcc/base/place.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Its texts last only while it is heard. */
typedef struct loop_remark {
    struct place place;
    const char *function;
    unsigned lanes;     /* 0 if the loop is not vectorised */
    const char *reason; /* why not, in words that say what to do; or what its vectors pay for */
} loop_remark;

typedef void loop_listener(const void *context, const loop_remark *said);

/* From now on; NULL stops it. */
void listen_for_loops(loop_listener *listener, const void *context);

#ifdef __cplusplus
}
#endif
#endif
