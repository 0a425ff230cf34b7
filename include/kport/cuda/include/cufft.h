// Kernels use its types. The library itself is the host's.
#include <cuComplex.h>

using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = cuComplex;
using cufftDoubleComplex = cuDoubleComplex;
