/* The MPI ranks that this process shares its CPUs with. */
#ifndef KP_CPU_RANKS_H
#define KP_CPU_RANKS_H

#include "common.h"

/* This is number `index` of `count` ranks on the node that have the same affinity mask. */
typedef struct kp_share {
    int index, count;
} kp_share;

/* {0, 1} without a launcher, or where its variables make no sense. */
kp_share kp_find_share(void);

#endif
