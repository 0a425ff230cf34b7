#ifndef LOWEST_H
#define LOWEST_H

#include <kport/types.h>

typedef struct lowest {
    float value;
    kp_idx index;
} lowest;

#endif
