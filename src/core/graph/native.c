/* Makes a driver's own graph, by giving the commands to streams that the driver captures. */
#include "graph.h"

#include <stdlib.h>

/* A driver may read other memory of the host's once, when it records the copy. */
static bool is_known_to_driver(const kp_device *device, const kp_box *box) {
    kp_pointer_info info;
    return box->owner == device || (kp_registry_find(box->start, 1, &info) && info.device == device);
}

/* A report belongs to the queue of a replay, which is not known yet. */
static bool suits_driver(const kp_device *device, const kp_command *command) {
    const kp_launch_command *launch = (const kp_launch_command *)command;
    const kp_copy_command *copy = (const kp_copy_command *)command;
    switch (command->kind) {
    case KP_COMMAND_LAUNCH: return !launch->may_report && !launch->dispatch.cooperative;
    case KP_COMMAND_COPY:
        return is_known_to_driver(device, &copy->to) && is_known_to_driver(device, &copy->from);
    default: return command->kind == KP_COMMAND_FILL;
    }
}

/* The streams are of no queue, so that nobody asks whether they are idle, which would end the capture. */
static kp_status feed(const kp_graph *graph, void *const *streams, void **events) {
    const kp_backend *backend = &graph->device->backend;
    void *device = graph->device->native;
    kp_queue stand_in = {.device = graph->device};
    for (size_t i = 0; i < graph->node_count; i++) {
        const kp_node *node = &graph->nodes[i];
        void *stream = streams[node->branch];
        stand_in.stream = stream;
        KP_TRY(node->kind == KP_NODE_COMMAND ? kp_perform(&stand_in, node->command)
               : node->kind == KP_NODE_RECORD
                   ? backend->record_event(device, stream, &events[i])
                   : backend->stream_wait_event(device, stream, events[node->awaited]));
    }
    return KP_OK;
}

static void capture(kp_graph *graph, void **streams, void **events) {
    const kp_backend *backend = &graph->device->backend;
    void *device = graph->device->native, *native = NULL;
    for (size_t i = 0; i < graph->branch_count; i++)
        if (backend->create_stream(device, &streams[i]))
            return;
    if (backend->begin_capture(device, streams[0]))
        return;
    kp_status status = feed(graph, streams, events);
    if (backend->end_capture(device, streams[0], &native))
        return;
    if (status)
        backend->destroy_graph(device, native);
    else
        graph->native = native;
}

void kp_graph_offer_to_driver(kp_graph *graph) {
    const kp_device *device = graph->device;
    bool suits = device->backend.begin_capture && !device->observers.command_began && !graph->is_on_host &&
                 graph->command_count && kp_is_running();
    for (size_t i = 0; suits && i < graph->command_count; i++)
        suits = suits_driver(device, graph->commands[i]->command);
    void **streams = suits ? (void **)calloc(graph->branch_count + graph->node_count, sizeof *streams) : NULL;
    if (!streams)
        return;
    void **events = streams + graph->branch_count;
    kp_error before;
    kp_error_save(&before);
    capture(graph, streams, events);
    for (size_t i = 0; i < graph->node_count; i++)
        if (events[i])
            device->backend.destroy_event(device->native, events[i]);
    for (size_t i = 0; i < graph->branch_count; i++)
        if (streams[i])
            device->backend.destroy_stream(device->native, streams[i]);
    kp_error_restore(&before);
    free((void *)streams);
}
