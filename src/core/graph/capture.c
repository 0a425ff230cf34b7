/* Records what capturing queues are given. One lock guards every capture. */
#include "graph.h"

#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_ALIGNMENT = 64 };

typedef struct branch {
    struct branch *next;
    struct capture *capture;
    kp_queue *queue;
    size_t number, level;
    /* Counts of nodes: up to its last command or wait, and up to its last that comes before the graph's end.
     */
    size_t work_end, joined_end;
} branch;

typedef struct capture {
    uint64_t number;
    kp_graph *graph;
    size_t node_room;
    kp_error error;
} capture;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static branch *branches;
static const kp_recorder recorder;

/* Returns `work`, which sees the queue's branch as `b`. */
#define RETURN_IN_BRANCH(b, queue, work)                                                                     \
    pthread_mutex_lock(&lock);                                                                               \
    branch *b = branch_of(queue);                                                                            \
    kp_status status =                                                                                       \
        b ? (work) : kp_fail(KP_ERR_INVALID, "another thread has just ended the queue's capture");           \
    pthread_mutex_unlock(&lock);                                                                             \
    return status

static branch *branch_of(const kp_queue *queue) {
    branch *b = branches;
    while (b && b->queue != queue)
        b = b->next;
    return b;
}

static kp_status add_branch(capture *c, kp_queue *queue) {
    branch *b = malloc(sizeof *b);
    if (!b)
        return kp_fail_memory("a graph");
    *b = (branch){branches, c, queue, .number = c->graph->branch_count++};
    branches = b;
    kp_ref(&queue->refs);
    queue->recorder = &recorder;
    return KP_OK;
}

static kp_status add_node(branch *b, kp_node node) {
    kp_graph *graph = b->capture->graph;
    if (graph->node_count == b->capture->node_room) {
        kp_node *nodes = reallocarray(graph->nodes, 2 * graph->node_count + 16, sizeof *nodes);
        if (!nodes)
            return kp_fail_memory("a graph");
        graph->nodes = nodes;
        b->capture->node_room = 2 * graph->node_count + 16;
    }
    node.branch = b->number;
    node.level = b->level;
    graph->nodes[graph->node_count++] = node;
    b->level += node.kind == KP_NODE_COMMAND;
    b->work_end = node.kind == KP_NODE_RECORD ? b->work_end : graph->node_count;
    return KP_OK;
}

static kp_status keep(branch *b, kp_kept wanted) {
    kp_graph *graph = b->capture->graph;
    for (const kp_kept *kept = graph->kept; kept && wanted.module; kept = kept->next)
        if (kept->module == wanted.module)
            return KP_OK;
    kp_kept *kept = malloc(sizeof *kept);
    if (!kept)
        return kp_fail_memory("a graph");
    *kept = wanted;
    kept->next = graph->kept;
    graph->kept = kept;
    kp_module_retain(kept->module);
    kp_graph_retain(kept->graph);
    return KP_OK;
}

/* ---- Commands and events ---- */

static kp_status add_command(branch *b, const kp_command *command) {
    bool is_launch = command->kind == KP_COMMAND_LAUNCH;
    if (command->kind == KP_COMMAND_CALLBACK)
        return kp_fail(KP_ERR_INVALID,
                       "a callback runs exactly once, so a graph cannot hold one; use kp_enqueue_host");
    if (is_launch)
        KP_TRY(keep(b, (kp_kept){.module = kp_kernel_module(((const kp_launch_command *)command)->kernel)}));
    if (command->kind == KP_COMMAND_GRAPH)
        KP_TRY(keep(b, (kp_kept){.graph = ((const kp_graph_command *)command)->graph}));
    /* So a CPU's kernel can read its arguments where they lie. */
    size_t padding = -offsetof(kp_launch_command, args) % ARGUMENT_ALIGNMENT;
    void *storage = NULL;
    if (posix_memalign(&storage, ARGUMENT_ALIGNMENT, padding + command->size))
        return kp_fail_memory("a graph");
    kp_command *copy = memcpy((char *)storage + padding, command, command->size);
    if (is_launch)
        ((kp_launch_command *)copy)->dispatch.args = ((kp_launch_command *)copy)->args;
    kp_status status = add_node(b, (kp_node){KP_NODE_COMMAND, .command = copy, .storage = storage});
    if (status)
        free(storage);
    return status;
}

static kp_status add(kp_queue *queue, const kp_command *command) {
    RETURN_IN_BRANCH(b, queue, add_command(b, command));
}

static kp_status add_record(branch *b, kp_mark *mark) {
    mark->capture = b->capture->number;
    mark->node = b->capture->graph->node_count;
    return add_node(b, (kp_node){.kind = KP_NODE_RECORD});
}

static kp_status record(kp_queue *queue, kp_mark *mark) {
    RETURN_IN_BRANCH(b, queue, add_record(b, mark));
}

static kp_status note_error(capture *c, kp_status status) {
    if (status && !c->error.status)
        kp_error_save(&c->error);
    return status;
}

static kp_status add_wait(capture *c, kp_queue *queue, size_t awaited) {
    if (queue->device != c->graph->device)
        return kp_fail(KP_ERR_INVALID, "a queue of another device cannot join a capture");
    if (!branch_of(queue))
        KP_TRY(add_branch(c, queue));
    branch *b = branch_of(queue);
    if (b->capture != c)
        return kp_fail(KP_ERR_INVALID, "the queue and the event belong to two different captures");
    if (b->level < c->graph->nodes[awaited].level)
        b->level = c->graph->nodes[awaited].level;
    return add_node(b, (kp_node){KP_NODE_WAIT, .awaited = awaited});
}

static kp_status wait(kp_queue *queue, const kp_mark *mark) {
    pthread_mutex_lock(&lock);
    const branch *source = branch_of(mark->queue);
    kp_status status =
        source && source->capture->number == mark->capture
            ? note_error(source->capture, add_wait(source->capture, queue, mark->node))
        : mark->recorder
            ? kp_fail(KP_ERR_INVALID,
                      "the event was recorded in a capture that has ended; record it after kp_enqueue_graph")
            : kp_fail(KP_ERR_INVALID, "a capturing queue cannot wait for an event from outside its capture; "
                                      "wait before kp_enqueue_graph");
    pthread_mutex_unlock(&lock);
    return status;
}

static kp_status keep_module(kp_queue *queue, kp_module *module) {
    RETURN_IN_BRANCH(b, queue, keep(b, (kp_kept){.module = module}));
}

static void spoil(kp_queue *queue) {
    pthread_mutex_lock(&lock);
    branch *b = branch_of(queue);
    if (b)
        note_error(b->capture, kp_last_status());
    pthread_mutex_unlock(&lock);
}

/* ---- Memory, which is never the cache's, since a replay is in no order with the cache's other users ---- */

static void *take_freed(kp_queue *queue, size_t bytes) {
    void *p = NULL;
    pthread_mutex_lock(&lock);
    const branch *b = branch_of(queue);
    for (kp_kept *kept = b ? b->capture->graph->kept : NULL; kept && !p; kept = kept->next)
        if (kept->is_freed && kept->freed_in == b->number && kept->allocation->kind == KP_MEM_DEVICE &&
            kept->allocation->bytes == bytes) {
            kept->is_freed = false;
            p = kept->allocation->base;
        }
    pthread_mutex_unlock(&lock);
    return p;
}

static kp_status own(kp_queue *queue, kp_allocation *allocation) {
    RETURN_IN_BRANCH(b, queue, keep(b, (kp_kept){.allocation = allocation}));
}

static void *alloc(kp_queue *queue, kp_mem_kind kind, size_t bytes) {
    void *p = kind == KP_MEM_DEVICE ? take_freed(queue, bytes) : NULL;
    kp_allocation *allocation = NULL;
    if (p)
        return p;
    if (!kp_allocation_create(queue->device, kind, bytes ? bytes : 1, &allocation) &&
        (p = kp_allocation_publish(allocation, bytes))) {
        allocation->is_of_graph = own(queue, allocation) == KP_OK;
        if (allocation->is_of_graph)
            return p;
        kp_free(queue->device, p);
    }
    spoil(queue);
    return NULL;
}

static kp_status mark_freed(branch *b, void *p) {
    kp_kept *kept = b->capture->graph->kept;
    while (kept && !(kept->allocation && kept->allocation->base == p))
        kept = kept->next;
    if (!kept || kept->is_freed)
        return kp_fail(KP_ERR_INVALID, "cannot free %p in a capture: %s", p,
                       kept ? "it is already freed"
                            : "each replay would free it again; free it after the last one");
    kept->is_freed = true;
    kept->freed_in = b->number;
    return KP_OK;
}

static kp_status give_back(kp_queue *queue, void *p) {
    RETURN_IN_BRANCH(b, queue, mark_freed(b, p));
}

/* ---- The beginning and the end ---- */

/* Goes back from the end, and follows each wait that the end depends on. */
static kp_status check_joins(const branch *taken, branch *const *all, const kp_graph *graph) {
    all[0]->joined_end = graph->node_count;
    for (size_t i = graph->node_count; i-- > 0;) {
        const kp_node *node = &graph->nodes[i];
        branch *source = all[graph->nodes[node->awaited].branch];
        if (node->kind == KP_NODE_WAIT && i < all[node->branch]->joined_end &&
            source->joined_end <= node->awaited)
            source->joined_end = node->awaited + 1;
    }
    for (const branch *b = taken; b; b = b->next)
        if (b->work_end > b->joined_end)
            return kp_fail(KP_ERR_INVALID,
                           "a queue joined the capture and was not waited for; record an event at its end, "
                           "and have the first queue wait for that");
    return KP_OK;
}

/* Takes the capture of the queue that began it, with all its branches, out of the list. Else NULL. */
static branch *detach(const kp_queue *queue) {
    pthread_mutex_lock(&lock);
    const branch *first = branch_of(queue);
    branch *taken = NULL;
    for (branch **link = &branches, *b; first && first->number == 0 && (b = *link);) {
        if (b->capture != first->capture) {
            link = &b->next;
            continue;
        }
        *link = b->next;
        b->next = taken;
        b->queue->recorder = NULL;
        taken = b;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

static kp_status finish(branch *taken) {
    kp_graph *graph = taken->capture->graph;
    KP_TRY(kp_error_raise(&taken->capture->error));
    branch **all = (branch **)calloc(graph->branch_count, sizeof *all);
    if (!all)
        return kp_fail_memory("a graph");
    for (branch *b = taken; b; b = b->next)
        all[b->number] = b;
    kp_status status = check_joins(taken, all, graph);
    free((void *)all);
    KP_TRY(status ? status : kp_graph_plan(graph));
    kp_graph_offer_to_driver(graph);
    return KP_OK;
}

static void dissolve(branch *taken) {
    capture *c = taken->capture;
    for (branch *b; (b = taken); free(b)) {
        taken = b->next;
        kp_queue_unref(b->queue);
    }
    kp_graph_release(c->graph);
    free(c);
}

static void leave(kp_queue *queue) {
    branch *taken = detach(queue);
    if (taken)
        dissolve(taken);
}

static const kp_recorder recorder = {add, record, wait, alloc, give_back, keep_module, spoil, leave};

kp_status kp_queue_capture_begin(kp_queue *queue) {
    static _Atomic uint64_t captures;
    KP_NEED(queue);
    capture *c = calloc(1, sizeof *c);
    if (!c || !(c->graph = kp_graph_create(queue->device))) {
        free(c);
        return kp_fail_memory("a graph");
    }
    c->number = ++captures;
    pthread_mutex_lock(&lock);
    kp_status status =
        branch_of(queue) ? kp_fail(KP_ERR_INVALID, "the queue is capturing already") : add_branch(c, queue);
    pthread_mutex_unlock(&lock);
    if (status) {
        kp_graph_release(c->graph);
        free(c);
    }
    return status;
}

kp_status kp_queue_capture_end(kp_queue *queue, kp_graph **out_graph) {
    KP_NEED(queue);
    KP_NEED(out_graph);
    branch *taken = detach(queue);
    if (!taken)
        return kp_fail(KP_ERR_INVALID,
                       queue->recorder
                           ? "the queue only joined this capture; end it in the queue that began it"
                           : "the queue is not capturing; call kp_queue_capture_begin first");
    kp_status status = finish(taken);
    if (!status)
        *out_graph = kp_graph_retain(taken->capture->graph);
    dissolve(taken);
    return status;
}
