#include "tree.h"

#include <stdlib.h>

/* Three levels join 2,048 places within their nodes, and the levels above have fewer groups than one of
 * those.
 */
enum { MOST_GROUPS_PER_PLACE = 4 };

static void add_leaves(kp_tree *tree, const kp_place *places) {
    for (int place = 0, first = 0; place < tree->places; place++) {
        if (!place || place - first == KP_LEAF_PLACES || places[place].node != places[first].node) {
            first = place;
            tree->groups[tree->count++] = (kp_group){place, .parent = -1, .node = places[place].node};
        }
        tree->groups[tree->count - 1].end_place = place + 1;
        tree->leaf_of[place] = tree->count - 1;
    }
}

static void add_level(kp_tree *tree, int first, int end) {
    kp_group *groups = tree->groups, *parent = NULL;
    bool keeps_nodes_apart = false;
    for (int i = first + 1; i < end; i++)
        keeps_nodes_apart |= groups[i].node == groups[i - 1].node && groups[i].node != KP_SEVERAL_NODES;
    for (int i = first; i < end; i++) {
        if (!parent || parent->children == KP_FAN || (keeps_nodes_apart && parent->node != groups[i].node)) {
            parent = &groups[tree->count++];
            *parent =
                (kp_group){groups[i].first_place, .first_child = i, .parent = -1, .node = groups[i].node};
        }
        parent->children++;
        parent->end_place = groups[i].end_place;
        parent->node = parent->node == groups[i].node ? parent->node : KP_SEVERAL_NODES;
        groups[i].parent = tree->count - 1;
    }
}

bool kp_tree_build(kp_tree *tree, const kp_place *places, int count) {
    *tree = (kp_tree){count, 0, calloc((size_t)count * MOST_GROUPS_PER_PLACE, sizeof *tree->groups),
                      calloc((size_t)count, sizeof *tree->leaf_of)};
    if (!tree->groups || !tree->leaf_of)
        return false;
    add_leaves(tree, places);
    for (int first = 0, end = tree->count; end - first > 1; first = end, end = tree->count)
        add_level(tree, first, end);
    return true;
}

void kp_tree_free(kp_tree *tree) {
    free(tree->groups);
    free(tree->leaf_of);
}
