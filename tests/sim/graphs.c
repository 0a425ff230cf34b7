/* Graphs, by stream capture. A launch runs the nodes in an order far from the one that they came in, which
 * shows a missing edge. With SIM_OLD, CUDA has no graphs, and HIP's may not be used. */
#include "sim.h"

#include <stdlib.h>
#include <string.h>

enum { RELAXED = 2 };

/* Node 0 is the start. */
typedef struct node {
    work *work; /* NULL for a wait */
    size_t after[2];
    bool is_done;
} node;

typedef struct graph {
    object head;
    uint64_t number;
    const void *origin; /* while it is captured */
    struct graph *next_captured;
    node *nodes;
    size_t count;
    long users;
} graph;

typedef struct ready_graph {
    object head;
    graph *graph;
    long pending;
} ready_graph;

static graph *captured;

static graph **link_to(uint64_t number) {
    graph **link = &captured;
    while (*link && (*link)->number != number)
        link = &(*link)->next_captured;
    return link;
}

static graph *being_captured(uint64_t number) {
    return *link_to(number);
}

static void stop_capturing(graph *g) {
    *link_to(g->number) = g->next_captured;
    g->origin = NULL;
}

bool is_capturing(capture_place place) {
    return being_captured(place.graph) != NULL;
}

static int add_node(graph *g, capture_place *place, node added) {
    g->nodes = reallocarray(g->nodes, g->count + 1, sizeof *g->nodes);
    if (!g->nodes)
        abort();
    g->nodes[g->count] = added;
    *place = (capture_place){g->number, g->count++};
    return 0;
}

int capture_work(capture_place *place, work *added) {
    if (added->graph_bytes)
        return add_node(being_captured(place->graph), place, (node){added, {place->node, 0}, false});
    free(added);
    return violation(NOT_IN_CAPTURE, "a callback, a cooperative launch or pageable memory in a capture");
}

int capture_wait(capture_place *place, capture_place awaited) {
    graph *g = being_captured(awaited.graph);
    if (!g || (is_capturing(*place) && place->graph != awaited.graph))
        return violation(NOT_IN_CAPTURE, "a wait across the edge of a capture");
    return add_node(g, place, (node){NULL, {is_capturing(*place) ? place->node : 0, awaited.node}, false});
}

static int destroy(graph *g) {
    if (g->users)
        return violation(INVALID_VALUE, "a graph was destroyed before the one made from it");
    for (size_t i = 0; i < g->count; i++)
        free(g->nodes[i].work);
    unlist_object(g);
    free(g->nodes);
    free(g);
    return 0;
}

void abandon_capture(const void *stream) {
    graph *g = being_captured(place_of((void *)stream)->graph);
    if (!g || g->origin != stream)
        return;
    stop_capturing(g);
    destroy(g);
}

#if defined(SIM_HIP) || !defined(SIM_OLD)
static int begin(void *stream, int device, int mode) {
    static uint64_t graphs;
    if (!TAKES_KERNEL_PARAMS || mode != RELAXED || is_legacy_stream(stream) ||
        is_capturing(*place_of(stream)))
        return violation(
            NOT_IN_CAPTURE,
            "a capture on an old driver, of the wrong stream, or in a mode that hinders other threads");
    graph *g = new_object(GRAPH, device, sizeof *g);
    g->number = ++graphs;
    g->origin = stream;
    g->next_captured = captured;
    captured = g;
    return add_node(g, place_of(stream), (node){0});
}

static int end(void *stream, graph **out_graph) {
    graph *g = being_captured(place_of(stream)->graph);
    if (!g || g->origin != stream)
        return violation(NOT_IN_CAPTURE, "the end of a capture that the stream did not begin");
    stop_capturing(g);
    g->nodes[place_of(stream)->node].is_done = true;
    for (size_t i = g->count; i-- > 0;) {
        const node *n = &g->nodes[i];
        if (!n->is_done)
            return destroy(g), CAPTURE_UNJOINED;
        g->nodes[n->after[0]].is_done = g->nodes[n->after[1]].is_done = true;
    }
    *out_graph = g;
    return 0;
}

static int make_ready(ready_graph **out_ready, graph *g) {
    *out_ready = new_object(READY_GRAPH, g->head.device, sizeof **out_ready);
    (*out_ready)->graph = g;
    g->users++;
    return 0;
}

typedef struct ending {
    work head;
    ready_graph *ready;
} ending;

static void finish_launch(work *w) {
    ((ending *)w)->ready->pending--;
}

/* The last node that can run goes first. */
static int launch(ready_graph *ready, void *stream) {
    graph *g = ready->graph;
    for (size_t i = 1; i < g->count; i++)
        g->nodes[i].is_done = false;
    for (size_t i = g->count; i-- > 0;) {
        node *n = &g->nodes[i];
        if (n->is_done || !g->nodes[n->after[0]].is_done || !g->nodes[n->after[1]].is_done)
            continue;
        int code =
            n->work ? add_work(stream, memcpy(allocate(n->work->graph_bytes), n->work, n->work->graph_bytes))
                    : 0;
        if (code)
            return code;
        n->is_done = true;
        i = g->count;
    }
    ending *last = allocate(sizeof *last);
    *last = (ending){{.finish = finish_launch}, ready};
    ready->pending++;
    kp_sim.graph_launches++;
    return add_work(stream, &last->head);
}

static int destroy_ready(ready_graph *ready) {
    if (ready->pending)
        return violation(INVALID_VALUE, "a graph was destroyed with a launch pending");
    ready->graph->users--;
    unlist_object(ready);
    free(ready);
    return 0;
}

CALL(cuStreamBeginCapture_v2, hipStreamBeginCapture, void *stream, int mode) {
    RETURN(NEEDS_DEVICE, WITH_STREAM(stream, begin(stream, c.device, mode)));
}

CALL(cuStreamEndCapture, hipStreamEndCapture, void *stream, graph **g) {
    RETURN(NEEDS_DEVICE, WITH_STREAM(stream, end(stream, g)));
}

CALL(cuGraphDestroy, hipGraphDestroy, graph *g) {
    RETURN(UNDOES, WITH(g, GRAPH, -1, destroy(g)));
}

CALL(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, ready_graph **ready, graph *g,
     unsigned long long flags) {
    RETURN(NEEDS_DEVICE, WITH(g, GRAPH, c.device, flags ? INVALID_VALUE : make_ready(ready, g)));
}

CALL(cuGraphLaunch, hipGraphLaunch, ready_graph *ready, void *stream) {
    RETURN(NEEDS_DEVICE, WITH(ready, READY_GRAPH, c.device, WITH_STREAM(stream, launch(ready, stream))));
}

CALL(cuGraphExecDestroy, hipGraphExecDestroy, ready_graph *ready) {
    RETURN(UNDOES, WITH(ready, READY_GRAPH, -1, destroy_ready(ready)));
}
#endif
