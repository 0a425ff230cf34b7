/* The pool's places, in groups of groups. A NUMA node is whole before it is grouped with another. */
#ifndef KP_PTHREADS_TREE_H
#define KP_PTHREADS_TREE_H

#include "placement.h"

enum { KP_LEAF_PLACES = 8, KP_FAN = 16, KP_SEVERAL_NODES = -1 };

typedef struct kp_group {
    int first_place, end_place;
    int first_child, children; /* a leaf has none */
    int parent;                /* -1 for the root, which is the last */
    int node;
} kp_group;

typedef struct kp_tree {
    int places, count;
    kp_group *groups;
    int *leaf_of; /* by place */
} kp_tree;

/* False if there is no memory. kp_tree_free() is due in any case. */
bool kp_tree_build(kp_tree *tree, const kp_place *places, int count);
void kp_tree_free(kp_tree *tree);

#endif
