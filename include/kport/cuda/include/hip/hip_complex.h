// hipFloatComplex and hipDoubleComplex.
#ifndef KPORT_CUDA_HIP_HIP_COMPLEX_H
#define KPORT_CUDA_HIP_HIP_COMPLEX_H

#include <kport/cuda/complex.hpp>

KP_DETAIL_COMPLEX_NAMES(hip)

#endif
