#define KEY_BITS 64
#define VECTOR_BYTES 64
#define NAMED(kernel) kernel##_avx512_64
#include "kernels.h"
