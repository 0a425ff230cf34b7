#define KEY_BITS 32
#define VECTOR_BYTES 64
#define NAMED(kernel) kernel##_avx512_32
#include "kernels.h"
