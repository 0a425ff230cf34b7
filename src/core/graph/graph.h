/* A graph is the list of what its queues were given, in that order. Each queue is a branch, and the one that
 * began the capture is the trunk. */
#ifndef KP_GRAPH_H
#define KP_GRAPH_H

#include "core/memory/memory.h"

#define KP_NO_NODE SIZE_MAX
enum { KP_TRUNK = 0 };

typedef enum kp_node_kind { KP_NODE_COMMAND, KP_NODE_RECORD, KP_NODE_WAIT } kp_node_kind;

typedef struct kp_node {
    kp_node_kind kind;
    size_t branch;
    size_t previous, awaited; /* the last node of its branch, and the record that a wait is for */
    size_t trunk_end;         /* the trunk's nodes below this come before it, or are itself */
    kp_command *command;
    void *storage; /* holds the command */

    size_t level;       /* commands of one level are independent */
    size_t turn;        /* from 1, in the order in which their errors would reach the trunk */
    uint64_t failed_in; /* the last replay in which its branch held an error here */
} kp_node;

/* One of a module, another graph, an allocation and a slab, which the graph's commands need. */
typedef struct kp_kept {
    struct kp_kept *next;
    kp_module *module;
    kp_graph *graph;
    kp_allocation *allocation, *slab;
} kp_kept;

/* Where a replay stands. It lies in the graph, so that nesting takes neither stack nor memory. */
typedef struct kp_progress {
    uint64_t number;
    kp_graph *outer;
    size_t commands_done, nodes_traced;
    unsigned failures_seen; /* of the queue's count */
    bool have_all_failed;   /* every branch holds an error */
} kp_progress;

struct kp_graph {
    kp_refs refs;
    kp_retired retired;
    kp_device *device;
    kp_node *nodes;
    size_t node_count, branch_count;
    kp_kept *kept;
    bool is_on_host, has_tasks; /* by any of its commands, also in a nested graph */

    /* The nodes by level and turn, and the commands among them. Each command has a step, whose dispatch is
     * NULL unless the backend can take it so. */
    kp_node **order, **commands;
    kp_step *steps;
    size_t command_count;
    void *native;

    pthread_mutex_t lock; /* guards the next two */
    bool is_claimed;      /* while a replay runs, or is handed to a stream */
    pthread_t claimant;
    pthread_cond_t is_free;
    /* The claimant's: */
    kp_progress progress;
    void *last_replay; /* an event, on a backend with streams */
};

/* NULL for another kind of command. */
static inline kp_graph *kp_nested_graph(const kp_command *command) {
    return command->kind == KP_COMMAND_GRAPH ? ((const kp_graph_command *)command)->graph : NULL;
}

/* graph.c */
kp_graph *kp_graph_create(kp_device *device);

/* plan.c: `last` is the trunk's last node. */
kp_status kp_graph_plan(kp_graph *graph, size_t last);

/* replay.c */
kp_status kp_graph_replay(kp_queue *queue, kp_graph *graph, uint64_t stamp);

/* native.c: makes the driver's own graph, if it can. */
void kp_graph_offer_to_driver(kp_graph *graph);

#endif
