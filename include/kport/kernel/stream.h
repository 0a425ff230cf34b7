/* A store that tells the caches not to keep the value. */
#ifndef KPORT_KERNEL_STREAM_H
#define KPORT_KERNEL_STREAM_H

#include <kport/kernel/atomic.h>

#define KP_DETAIL_STREAM_FN(id, T, bits, constraint)                                                         \
    KP_INLINE void kp_detail_stream_##id(void *__p, T __v) {                                                 \
        KP_DETAIL_STREAM(bits, constraint, (T *)__p, __v);                                                   \
    }

KP_DETAIL_STREAM_FN(i32, int32_t, 32, "r")
KP_DETAIL_STREAM_FN(u32, uint32_t, 32, "r")
KP_DETAIL_STREAM_FN(f32, float, 32, "f")
KP_DETAIL_STREAM_FN(i64, int64_t, 64, "l")
KP_DETAIL_STREAM_FN(u64, uint64_t, 64, "l")
KP_DETAIL_STREAM_FN(f64, double, 64, "d")

/** `*p = v` for a 32- or 64-bit number that nothing will read soon. */
#define kp_store_streaming(p, v) _Generic(*(p), KP_DETAIL_NUMBERS(kp_detail_stream))(p, v)

#endif
