#define KEY_BITS 32
#define VECTOR_BYTES 32
#define NAMED(kernel) kernel##_avx2_32
#include "kernels.h"
