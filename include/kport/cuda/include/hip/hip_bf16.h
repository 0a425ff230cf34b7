// HIP's names for the brain floats.
#ifndef KPORT_CUDA_HIP_HIP_BF16_H
#define KPORT_CUDA_HIP_HIP_BF16_H

#include <cuda_bf16.h>

using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;

#endif
