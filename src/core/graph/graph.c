/* A graph's life. As with a launch, a pending replay counts no reference, so the graph is retired. */
#include "graph.h"

#include <stdlib.h>

kp_graph *kp_graph_create(kp_device *device) {
    kp_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return NULL;
    atomic_init(&graph->refs, 1);
    graph->device = device;
    pthread_mutex_init(&graph->lock, NULL);
    pthread_cond_init(&graph->is_free, NULL);
    return graph;
}

static void destroy(kp_retired *retired) {
    kp_graph *graph = KP_CONTAINER(retired, kp_graph, retired);
    kp_device *device = graph->device;
    if (graph->native)
        device->backend.destroy_graph(device->native, graph->native);
    if (graph->last_replay)
        device->backend.destroy_event(device->native, graph->last_replay);
    for (kp_kept *kept; (kept = graph->kept); free(kept)) {
        graph->kept = kept->next;
        kp_module_release(kept->module);
        kp_graph_release(kept->graph);
        if (kept->allocation) {
            kept->allocation->is_of_graph = false;
            kp_free(device, kept->allocation->base);
        }
        /* Its parts are newer, so they came before. */
        if (kept->slab)
            kp_allocation_retire(kept->slab);
    }
    for (size_t i = 0; i < graph->node_count; i++)
        free(graph->nodes[i].storage);
    pthread_mutex_destroy(&graph->lock);
    pthread_cond_destroy(&graph->is_free);
    free(graph->nodes);
    free((void *)graph->order);
    free(graph->steps);
    free(graph);
}

kp_graph *kp_graph_retain(kp_graph *graph) {
    if (graph)
        kp_ref(&graph->refs);
    return graph;
}

void kp_graph_release(kp_graph *graph) {
    if (graph && kp_unref(&graph->refs) && kp_is_running())
        kp_retire(graph->device, &graph->retired, destroy);
}

kp_status kp_enqueue_graph(kp_queue *queue, kp_graph *graph) {
    KP_NEED(queue);
    KP_NEED_IN(queue, graph);
    const kp_device *home = graph->device;
    if (queue->device != home)
        return kp_enqueued(
            queue, kp_fail(KP_ERR_INVALID,
                           "the graph was captured on %s:%d, and the queue is on %s:%d; capture it there too",
                           home->info.backend, home->info.index, queue->device->info.backend,
                           queue->device->info.index));
    kp_graph_command command = {{KP_COMMAND_GRAPH, sizeof command, graph->is_on_host},
                                kp_graph_replay,
                                graph,
                                home->observers.stamp_launch ? home->observers.stamp_launch() : 0};
    return kp_submit(queue, &command.head);
}
