/* This folder is for C whose host code needs the system's headers. It keeps what kernels call kport's own. */
#include_next <stdlib.h>

#define abs(...) __builtin_abs(__VA_ARGS__)
#define labs(...) __builtin_labs(__VA_ARGS__)
#define llabs(...) __builtin_llabs(__VA_ARGS__)
