/* A quicksort in place, for keys without values. Each source in this folder makes it for one width of key and
 * of vector, and gives its kernels their names. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_KERNELS_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_KERNELS_H

#include "alone.h"
#include "stripes.h"
#include "ties.h"

KP_INLINE bool has_ties_in_place(quicksort_tree tree) {
    return tree.aside && !tree.depth;
}

/* A node that is too small to split passes its keys on. One that a tally has sorted has none left. */
KP_INLINE void choose_bound(quicksort_tree tree, quicksort_node *node) {
    if (!tree.depth)
        node->keys = (range){0, tree.n};
    kp_idx n = node->keys.end - node->keys.first;
    key bound = 0, infinity = has_ties_in_place(tree) ? (key)tree.order.most_magnitude : 0;
    bool is_large = n > (kp_idx)NETWORK_KEYS * tree.stripes;
    node->has_bound = is_large && find_bound_by_sample((key *)tree.keys + node->keys.first, n,
                                                       ranking_of(tree.order), infinity, &bound);
    node->bound = bound;
    if (is_large && !node->has_bound)
        node->keys.end = node->keys.first;
}

KP_INLINE kp_idx partition_stripe(quicksort_tree tree, const quicksort_node *node, int stripe) {
    range own = stripe_of(node->keys, tree.stripes, stripe);
    key *keys = (key *)tree.keys + own.first;
    kp_idx n = own.end - own.first;
    if (has_ties_in_place(tree))
        tree.ties[stripe] =
            set_ties_aside((key *)tree.aside + own.first, keys, n, (key)tree.order.most_magnitude);
    return node->has_bound ? partition_below(keys, n, (key)node->bound, ranking_of(tree.order)) : n;
}

KP_KERNEL void NAMED(split_nodes)(kp_acc acc, quicksort_tree tree, int steps) {
    ONLY_FOR_ONE_THREAD();
    kp_idx block = part_number(acc), blocks_each = steps & CHOOSE_BOUNDS ? 1 : tree.stripes;
    kp_idx number = ((kp_idx)1 << tree.depth) + block / blocks_each;
    int stripe = (int)(block % blocks_each);
    quicksort_node *node = tree.nodes + number, *children = tree.nodes + 2 * number;
    if (steps & CHOOSE_BOUNDS)
        choose_bound(tree, node);
    if (steps & PARTITION_STRIPES)
        tree.lows[block] = partition_stripe(tree, node, stripe);
    if (steps & JOIN_STRIPES) {
        kp_idx border = join_stripes(tree.keys, node->keys, tree.stripes, tree.lows + block - stripe, stripe);
        if (!stripe) {
            children[0].keys = (range){node->keys.first, border};
            children[1].keys = (range){border, node->keys.end};
        }
    }
}

KP_KERNEL void NAMED(sort_nodes)(kp_acc acc, quicksort_tree tree) {
    ONLY_FOR_ONE_THREAD();
    range own = tree.nodes[((kp_idx)1 << tree.depth) + part_number(acc)].keys;
    if (own.first < own.end)
        sort_alone((key *)tree.keys + own.first, own.end - own.first, ranking_of(tree.order));
}

/* One block. The `stripes` are those of node 1. */
KP_KERNEL void NAMED(restore_ties)(kp_acc acc, quicksort_tree tree) {
    ONLY_FOR_ONE_THREAD();
    (void)acc;
    put_ties_back(tree.keys, tree.aside, tree.n, tree.stripes, tree.ties);
}

#endif
