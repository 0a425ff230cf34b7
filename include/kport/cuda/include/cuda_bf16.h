// __nv_bfloat16 and __nv_bfloat162.
#ifndef KPORT_CUDA_CUDA_BF16_H
#define KPORT_CUDA_CUDA_BF16_H

#define KP_DETAIL_TYPE(after) __nv_bfloat16##after
#define KP_DETAIL_BOTH __bfloat162bfloat162
#define KP_DETAIL_REAL __bf16
#define KP_DETAIL_NAME(before, after) before##bfloat16##after
#include <kport/cuda/halves.hpp>

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#endif
