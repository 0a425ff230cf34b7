/* The compiler's <stdint.h>, but with the fast types of the host's C library, which are wider. */
#ifndef KPORT_KERNEL_LIBC_STDINT_H
#define KPORT_KERNEL_LIBC_STDINT_H

#define int_fast16_t kp_detail_int_fast16
#define int_fast32_t kp_detail_int_fast32
#define uint_fast16_t kp_detail_uint_fast16
#define uint_fast32_t kp_detail_uint_fast32
#include_next <stdint.h>
#undef int_fast16_t
#undef int_fast32_t
#undef uint_fast16_t
#undef uint_fast32_t

typedef long int_fast16_t, int_fast32_t;
typedef unsigned long uint_fast16_t, uint_fast32_t;

#undef INT_FAST16_MIN
#define INT_FAST16_MIN INT64_MIN
#undef INT_FAST16_MAX
#define INT_FAST16_MAX INT64_MAX
#undef UINT_FAST16_MAX
#define UINT_FAST16_MAX UINT64_MAX
#undef INT_FAST32_MIN
#define INT_FAST32_MIN INT64_MIN
#undef INT_FAST32_MAX
#define INT_FAST32_MAX INT64_MAX
#undef UINT_FAST32_MAX
#define UINT_FAST32_MAX UINT64_MAX
#ifdef INT64_WIDTH
#undef INT_FAST16_WIDTH
#define INT_FAST16_WIDTH 64
#undef UINT_FAST16_WIDTH
#define UINT_FAST16_WIDTH 64
#undef INT_FAST32_WIDTH
#define INT_FAST32_WIDTH 64
#undef UINT_FAST32_WIDTH
#define UINT_FAST32_WIDTH 64
#endif

#endif
