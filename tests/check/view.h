#ifndef KP_CHECK_VIEW_H
#define KP_CHECK_VIEW_H

#include <kport/types.h>

enum { N = 1000, THREADS = 64 };

typedef struct view {
    kp_idx size;
    struct {
        float *data;
    } columns[2];
    float **table; /* in device memory */
} view;

#endif
