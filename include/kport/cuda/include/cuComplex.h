// cuFloatComplex and cuDoubleComplex.
#ifndef KPORT_CUDA_CUCOMPLEX_H
#define KPORT_CUDA_CUCOMPLEX_H

#include <kport/cuda/complex.hpp>

KP_DETAIL_COMPLEX_OF(cu, f, float, cuFloatComplex)
KP_DETAIL_COMPLEX_OF(cu, , double, cuDoubleComplex)
KP_DETAIL_COMPLEX_NAMES(cu)

#endif
