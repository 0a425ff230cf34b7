// Sources count on it for these types. The library itself is the host's.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
