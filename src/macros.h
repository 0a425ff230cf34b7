/* What the core, the algorithms and the plugins share. It links to nothing. */
#ifndef KP_MACROS_H
#define KP_MACROS_H

#include <inttypes.h>

#define KP_COUNT(array) (sizeof(array) / sizeof *(array))

#define KP_TRY(call)                                                                                         \
    do {                                                                                                     \
        kp_status tried_ = (call);                                                                           \
        if (tried_ != KP_OK)                                                                                 \
            return tried_;                                                                                   \
    } while (0)

#define KP_VEC_FORMAT "{%" PRId64 ", %" PRId64 ", %" PRId64 "}"
#define KP_VEC_PARTS(v) (v).x, (v).y, (v).z

#endif
