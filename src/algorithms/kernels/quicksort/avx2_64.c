#define KEY_BITS 64
#define VECTOR_BYTES 32
#define NAMED(kernel) kernel##_avx2_64
#include "kernels.h"
