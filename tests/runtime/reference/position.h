/* The stand-in's kp_acc. */
#ifndef KP_TEST_REFERENCE_POSITION_H
#define KP_TEST_REFERENCE_POSITION_H

#include <stdint.h>

typedef struct triple {
    int64_t x, y, z;
} triple;

enum { IN_BLOCK, OF_BLOCK, IN_GRID };

typedef struct position {
    triple index[3], threads;
    int lane;
    int64_t grid_threads;
} position;

#endif
