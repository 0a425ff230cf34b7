// hipFloatComplex and hipDoubleComplex.
#ifndef KPORT_CUDA_HIP_HIP_COMPLEX_H
#define KPORT_CUDA_HIP_HIP_COMPLEX_H

#include <kport/cuda/complex.hpp>

KP_DETAIL_COMPLEX_OF(hip, f, float, hipFloatComplex)
KP_DETAIL_COMPLEX_OF(hip, , double, hipDoubleComplex)
KP_DETAIL_COMPLEX_NAMES(hip)

#endif
