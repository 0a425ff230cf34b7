// __half and __half2.
#ifndef KPORT_CUDA_CUDA_FP16_H
#define KPORT_CUDA_CUDA_FP16_H

#define KP_DETAIL_TYPE(after) __half##after
#define KP_DETAIL_BOTH __half2half2
#define KP_DETAIL_REAL _Float16
#define KP_DETAIL_NAME(before, after) before##half##after
#include <kport/cuda/halves.hpp>

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;

#endif
