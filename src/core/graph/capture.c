/* Records what capturing queues are given. One lock guards every capture. */
#include "pool.h"

#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_ALIGNMENT = 64 };

typedef struct kp_branch {
    struct kp_branch *next;
    struct capture *capture;
    kp_queue *queue;
    size_t last, trunk_end; /* its last node, and that one's */
    kp_borrower borrower;
} branch;

typedef struct capture {
    uint64_t number;
    kp_graph *graph;
    size_t node_room;
    branch *branches;
    const kp_module *last_kept;
    kp_pool pool;
    kp_error error;
} capture;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const kp_recorder recorder;

/* Returns `work`, which sees the queue's branch as `b`. */
#define RETURN_IN_BRANCH(b, queue, work)                                                                     \
    pthread_mutex_lock(&lock);                                                                               \
    branch *b = queue->branch;                                                                               \
    kp_status status =                                                                                       \
        b ? (work) : kp_fail(KP_ERR_INVALID, "another thread has just ended the queue's capture");           \
    pthread_mutex_unlock(&lock);                                                                             \
    return status

static bool is_trunk(const branch *b) {
    return b->borrower.branch == KP_TRUNK;
}

static kp_status add_branch(capture *c, kp_queue *queue) {
    branch *b = malloc(sizeof *b);
    if (!b)
        return kp_fail_memory("a graph");
    *b = (branch){c->branches, c, queue,
                  KP_NO_NODE,  0, {c->graph->branch_count++, TAILQ_HEAD_INITIALIZER(b->borrower.unjoined)}};
    c->branches = queue->branch = b;
    kp_ref(&queue->refs);
    queue->recorder = &recorder;
    return KP_OK;
}

static kp_status add_node(branch *b, kp_node node) {
    kp_graph *graph = b->capture->graph;
    if (graph->node_count == b->capture->node_room) {
        kp_node *nodes = reallocarray(graph->nodes, 2 * graph->node_count + 4, sizeof *nodes);
        if (!nodes)
            return kp_fail_memory("a graph");
        graph->nodes = nodes;
        b->capture->node_room = 2 * graph->node_count + 4;
    }
    if (node.kind != KP_NODE_WAIT)
        node.awaited = KP_NO_NODE;
    else if (b->trunk_end < graph->nodes[node.awaited].trunk_end)
        b->trunk_end = graph->nodes[node.awaited].trunk_end;
    node.branch = b->borrower.branch;
    node.previous = b->last;
    node.trunk_end = b->trunk_end = is_trunk(b) ? graph->node_count + 1 : b->trunk_end;
    b->last = graph->node_count++;
    graph->nodes[b->last] = node;
    return KP_OK;
}

static kp_status keep(branch *b, kp_kept wanted) {
    capture *c = b->capture;
    if (wanted.module && wanted.module == c->last_kept)
        return KP_OK;
    kp_kept *kept = malloc(sizeof *kept);
    if (!kept)
        return kp_fail_memory("a graph");
    *kept = wanted;
    kept->next = c->graph->kept;
    c->graph->kept = kept;
    c->last_kept = kp_module_retain(kept->module);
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
    if (kp_nested_graph(command))
        KP_TRY(keep(b, (kp_kept){.graph = kp_nested_graph(command)}));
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

static kp_status add_wait(branch *source, kp_queue *queue, size_t awaited) {
    capture *c = source->capture;
    if (queue->device != c->graph->device)
        return kp_fail(KP_ERR_INVALID, "a queue of another device cannot join a capture");
    if (!queue->branch)
        KP_TRY(add_branch(c, queue));
    branch *b = queue->branch;
    if (b->capture != c)
        return kp_fail(KP_ERR_INVALID, "the queue and the event belong to two different captures");
    KP_TRY(add_node(b, (kp_node){KP_NODE_WAIT, .awaited = awaited}));
    if (is_trunk(b))
        kp_pool_join(&source->borrower, awaited, c->graph->node_count);
    return KP_OK;
}

static kp_status wait(kp_queue *queue, const kp_mark *mark) {
    pthread_mutex_lock(&lock);
    branch *source = mark->queue->branch;
    kp_status status =
        source && source->capture->number == mark->capture
            ? note_error(source->capture, add_wait(source, queue, mark->node))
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
    branch *b = queue->branch;
    if (b)
        note_error(b->capture, kp_last_status());
    pthread_mutex_unlock(&lock);
}

/* ---- Memory ---- */

static void *reuse(kp_queue *queue, size_t bytes) {
    pthread_mutex_lock(&lock);
    const branch *b = queue->branch;
    void *p = b ? kp_pool_reuse(&b->capture->pool, &b->borrower, is_trunk(b) ? SIZE_MAX : b->trunk_end,
                                queue->device, bytes)
                : NULL;
    pthread_mutex_unlock(&lock);
    return p;
}

static kp_status add_allocation(branch *b, kp_allocation *allocation, bool *out_is_kept) {
    KP_TRY(keep(b, (kp_kept){.allocation = allocation}));
    *out_is_kept = allocation->is_of_graph = true;
    return kp_pool_add(&b->capture->pool, allocation);
}

static kp_status own(kp_queue *queue, kp_allocation *allocation, bool *out_is_kept) {
    RETURN_IN_BRANCH(b, queue, add_allocation(b, allocation, out_is_kept));
}

static kp_status add_slab(branch *b, kp_allocation *slab) {
    KP_TRY(keep(b, (kp_kept){.slab = slab}));
    kp_pool_add_slab(&b->capture->pool, slab);
    return KP_OK;
}

static kp_status own_slab(kp_queue *queue, kp_allocation *slab) {
    RETURN_IN_BRANCH(b, queue, add_slab(b, slab));
}

static kp_status cut(kp_queue *queue, kp_mem_kind kind, size_t bytes, kp_allocation **out_block,
                     size_t *out_slab_bytes) {
    RETURN_IN_BRANCH(b, queue, kp_pool_cut(&b->capture->pool, kind, bytes, out_block, out_slab_bytes));
}

/* To allocate may be to wait for the device, so it is done outside the lock. */
static kp_status create_block(kp_queue *queue, kp_mem_kind kind, size_t bytes, kp_allocation **out_block) {
    while (kp_pool_cuts(queue->device, bytes)) {
        kp_allocation *slab = NULL;
        size_t slab_bytes = 0;
        KP_TRY(cut(queue, kind, bytes, out_block, &slab_bytes));
        if (!slab_bytes)
            return KP_OK;
        KP_TRY(kp_allocation_create(queue->device, kind, slab_bytes, &slab));
        kp_status status = own_slab(queue, slab);
        if (status) {
            kp_allocation_retire(slab);
            return status;
        }
    }
    return kp_allocation_create_roomy(queue->device, kind, bytes, out_block);
}

static void *alloc(kp_queue *queue, kp_mem_kind kind, size_t bytes) {
    void *p = kind == KP_MEM_DEVICE ? reuse(queue, bytes) : NULL;
    kp_allocation *allocation = NULL;
    if (p)
        return p;
    if (!create_block(queue, kind, bytes, &allocation) && (p = kp_allocation_publish(allocation, bytes))) {
        bool is_kept = false;
        if (!own(queue, allocation, &is_kept))
            return p;
        if (!is_kept)
            kp_free(queue->device, p);
    }
    spoil(queue);
    return NULL;
}

static kp_status give_back(kp_queue *queue, void *p) {
    RETURN_IN_BRANCH(b, queue,
                     kp_pool_free(&b->capture->pool, &b->borrower, p, b->capture->graph->node_count));
}

/* ---- The beginning and the end ---- */

/* If the queue began a capture, this makes all its queues usable again, and returns the trunk. */
static const branch *detach(const kp_queue *queue) {
    pthread_mutex_lock(&lock);
    const branch *trunk = queue->branch && is_trunk(queue->branch) ? queue->branch : NULL;
    for (const branch *b = trunk ? trunk->capture->branches : NULL; b; b = b->next) {
        b->queue->branch = NULL;
        b->queue->recorder = NULL;
    }
    pthread_mutex_unlock(&lock);
    return trunk;
}

static kp_status finish(const branch *trunk) {
    KP_TRY(kp_error_raise(&trunk->capture->error));
    KP_TRY(kp_graph_plan(trunk->capture->graph, trunk->last));
    kp_graph_offer_to_driver(trunk->capture->graph);
    return KP_OK;
}

static void dissolve(capture *c) {
    for (branch *b; (b = c->branches); free(b)) {
        c->branches = b->next;
        kp_queue_unref(b->queue);
    }
    kp_pool_destroy(&c->pool);
    kp_graph_release(c->graph);
    free(c);
}

static void leave(kp_queue *queue) {
    const branch *trunk = detach(queue);
    if (trunk)
        dissolve(trunk->capture);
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
        queue->branch ? kp_fail(KP_ERR_INVALID, "the queue is capturing already") : add_branch(c, queue);
    pthread_mutex_unlock(&lock);
    if (status)
        dissolve(c);
    return status;
}

kp_status kp_queue_capture_fail(kp_queue *queue, kp_status status) {
    if (!status || !queue || !queue->recorder || kp_process_phase == KP_PHASE_FORKED)
        return status;
    kp_set_status(status);
    return kp_enqueued(queue, status);
}

kp_status kp_queue_capture_end(kp_queue *queue, kp_graph **out_graph) {
    KP_NEED(queue);
    KP_NEED(out_graph);
    const branch *trunk = detach(queue);
    if (!trunk)
        return kp_fail(KP_ERR_INVALID,
                       queue->recorder
                           ? "the queue only joined this capture; end it in the queue that began it"
                           : "the queue is not capturing; call kp_queue_capture_begin first");
    kp_status status = finish(trunk);
    if (!status)
        *out_graph = kp_graph_retain(trunk->capture->graph);
    dissolve(trunk->capture);
    return status;
}
