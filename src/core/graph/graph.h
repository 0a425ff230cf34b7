/* A graph is the list of what its queues were given, in that order. Each queue is a branch. */
#ifndef KP_GRAPH_H
#define KP_GRAPH_H

#include "core/memory/memory.h"

typedef enum kp_node_kind { KP_NODE_COMMAND, KP_NODE_RECORD, KP_NODE_WAIT } kp_node_kind;

typedef struct kp_node {
    kp_node_kind kind;
    size_t branch;
    size_t level;   /* the most commands on any way to it, so those of one level are independent */
    size_t awaited; /* the record that a wait is for */
    kp_command *command;
    void *storage; /* holds the command */
} kp_node;

/* One of a module, another graph and an allocation, which the graph's commands need. */
typedef struct kp_kept {
    struct kp_kept *next;
    kp_module *module;
    kp_graph *graph;
    kp_allocation *allocation;
    bool is_freed;
    size_t freed_in; /* that branch may have it again */
} kp_kept;

struct kp_graph {
    kp_refs refs;
    kp_retired retired;
    kp_device *device;
    kp_node *nodes;
    size_t node_count, branch_count;
    kp_kept *kept;
    bool is_on_host; /* any of its commands is */

    /* The commands by level. Each has a step, whose dispatch is NULL unless the backend can take it so. */
    const kp_node **order;
    kp_step *steps;
    size_t command_count;
    void *native;

    pthread_mutex_t lock; /* held while a replay runs, or is handed to a stream */
    void *last_replay;    /* an event, on a backend with streams */
};

/* graph.c */
kp_graph *kp_graph_create(kp_device *device);

/* replay.c */
kp_status kp_graph_plan(kp_graph *graph);
kp_status kp_graph_replay(kp_queue *queue, kp_graph *graph, uint64_t stamp);

/* native.c: makes the driver's own graph, if it can. */
void kp_graph_offer_to_driver(kp_graph *graph);

#endif
