/* Sorts keys without values on a CPU with AVX2 or AVX-512. Each level halves the nodes that the last one
 * left, until every worker has a few to finish alone. */
#include "host.h"
#include "quicksort_avx2.kp.h"
#include "quicksort_avx512.kp.h"

#include <kport/kernel.h>

/* Stripes take two more launches, which must repay themselves also between cores that share no cache. */
enum { NODES_PER_WORKER = 4, LEAST_NODE_BYTES = 32 << 10, LEAST_STRIPE_BYTES = 256 << 10 };

typedef struct launchers {
    kp_status (*split_nodes)(kp_queue *, kp_launch, quicksort_tree, int);
    kp_status (*sort_nodes)(kp_queue *, kp_launch, quicksort_tree);
    kp_status (*restore_ties)(kp_queue *, kp_launch, quicksort_tree);
} launchers;

#define LAUNCHERS(kind)                                                                                      \
    {split_nodes_##kind##_launch, sort_nodes_##kind##_launch, restore_ties_##kind##_launch}

static const launchers with_avx2[] = {LAUNCHERS(avx2_32), LAUNCHERS(avx2_64)},
                       with_avx512[] = {LAUNCHERS(avx512_32), LAUNCHERS(avx512_64)};

typedef struct plan {
    kp_queue *queue;
    const launchers *launch;
    int levels, first_stripes;
} plan;

/* Less than two nodes are faster in the network. */
bool suits_quicksort(cpu_traits cpu, kp_idx bytes) {
    return cpu.level >= 3 && bytes >= (kp_idx)2 * LEAST_NODE_BYTES;
}

/* There is always one, since the first sets the ties aside. */
static int count_levels(int workers, kp_idx bytes) {
    int levels = 1;
    while (workers > 1 && 1 << levels < NODES_PER_WORKER * workers &&
           bytes >> (levels + 1) >= LEAST_NODE_BYTES)
        levels++;
    return levels;
}

static kp_launch for_each_node(quicksort_tree tree, int blocks) {
    return kp_frames((kp_idx)blocks << tree.depth, FRAME);
}

static kp_status split_level(const plan *p, quicksort_tree tree) {
    if (tree.stripes == 1)
        return p->launch->split_nodes(p->queue, for_each_node(tree, 1), tree,
                                      CHOOSE_BOUNDS | PARTITION_STRIPES | JOIN_STRIPES);
    KP_TRY(p->launch->split_nodes(p->queue, for_each_node(tree, 1), tree, CHOOSE_BOUNDS));
    KP_TRY(p->launch->split_nodes(p->queue, for_each_node(tree, tree.stripes), tree, PARTITION_STRIPES));
    return p->launch->split_nodes(p->queue, for_each_node(tree, tree.stripes), tree, JOIN_STRIPES);
}

static kp_status run(const plan *p, quicksort_tree tree) {
    for (; tree.depth < p->levels; tree.depth++) {
        tree.stripes = kp_max(p->first_stripes >> tree.depth, 1);
        KP_TRY(split_level(p, tree));
    }
    KP_TRY(p->launch->sort_nodes(p->queue, for_each_node(tree, 1), tree));
    tree.stripes = p->first_stripes;
    return tree.aside ? p->launch->restore_ties(p->queue, kp_frames(1, FRAME), tree) : KP_OK;
}

kp_status quicksort(kp_queue *queue, cpu_traits cpu, kp_type type, void *keys, kp_idx n) {
    size_t width = width_of(type);
    kp_idx bytes = n * (kp_idx)width;
    plan p = {queue, &(cpu.level >= 4 ? with_avx512 : with_avx2)[width == 8],
              count_levels(cpu.workers, bytes),
              (int)kp_min(kp_max(bytes / LEAST_STRIPE_BYTES, 1), cpu.workers)};
    /* One allocation holds three arrays. No level has more blocks than the tree has nodes. */
    kp_idx nodes = (kp_idx)2 << p.levels;
    quicksort_tree tree = {.keys = keys, .n = n, .order = order_of(type)};
    tree.nodes = scratch(queue, nodes, sizeof *tree.nodes + sizeof *tree.lows + sizeof *tree.ties);
    if (!tree.nodes)
        return kp_last_status();
    tree.lows = (kp_idx *)(tree.nodes + nodes);
    tree.ties = (stripe_ties *)(tree.lows + nodes);
    kp_status status =
        is_real(type) && !(tree.aside = scratch(queue, n, width)) ? kp_last_status() : run(&p, tree);
    kp_queue_free(queue, tree.aside);
    kp_queue_free(queue, tree.nodes);
    return status;
}
