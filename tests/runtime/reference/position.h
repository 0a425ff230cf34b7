/* The stand-in's kp_acc, and how its threads meet. */
#ifndef KP_TEST_REFERENCE_POSITION_H
#define KP_TEST_REFERENCE_POSITION_H

#include <stdint.h>

typedef struct triple {
    int64_t x, y, z;
} triple;

enum { IN_BLOCK, OF_BLOCK, IN_GRID };

typedef struct position {
    triple index[3], extent[3], elems;
    int lane;
} position;

typedef enum meeting { NOWHERE, BLOCK_SUM, BALLOT, SHUFFLE_XOR, ENDED } meeting;

/* The program that runs a kernel defines it. */
#ifdef __cplusplus
extern "C"
#endif
    unsigned meet(meeting kind, unsigned mask, unsigned value, int partner);

#endif
