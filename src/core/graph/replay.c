/* Runs a graph's commands level by level, or has the driver run its own graph. */
#include "graph.h"
#include "os/float_mode.h"

#include <stdlib.h>
#include <string.h>

static int by_level(const void *left, const void *right) {
    const kp_node *a = *(const kp_node *const *)left, *b = *(const kp_node *const *)right;
    return a->level != b->level ? (a->level > b->level) - (a->level < b->level) : (a > b) - (a < b);
}

static bool can_be_step(const kp_device *device, const kp_launch_command *launch) {
    const kp_dispatch *dispatch = &launch->dispatch;
    return device->backend.launch_steps && !device->observers.start_launch &&
           !device->observers.command_began && !launch->may_report && !dispatch->cooperative &&
           (dispatch->schedule.kind == KP_SCHEDULE_DEFAULT || dispatch->schedule.kind == KP_SCHEDULE_AUTO);
}

kp_status kp_graph_plan(kp_graph *graph) {
    graph->order = (const kp_node **)calloc(graph->node_count + 1, sizeof *graph->order);
    graph->steps = calloc(graph->node_count + 1, sizeof *graph->steps);
    if (!graph->order || !graph->steps)
        return kp_fail_memory("a graph");
    for (const kp_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (node->command)
            graph->order[graph->command_count++] = node;
    qsort((void *)graph->order, graph->command_count, sizeof *graph->order, by_level);
    for (size_t i = 0; i < graph->command_count; i++) {
        const kp_command *command = graph->order[i]->command;
        const kp_launch_command *launch = (const kp_launch_command *)command;
        graph->is_on_host |= command->is_on_host;
        if (command->kind == KP_COMMAND_LAUNCH && can_be_step(graph->device, launch))
            graph->steps[i] = (kp_step){&launch->dispatch,
                                        i == 0 || !graph->steps[i - 1].dispatch ||
                                            graph->order[i - 1]->level != graph->order[i]->level,
                                        0};
    }
    return KP_OK;
}

static kp_status perform(kp_queue *queue, const kp_command *command, uint64_t stamp) {
    if (command->kind == KP_COMMAND_GRAPH)
        return kp_graph_replay(queue, ((const kp_graph_command *)command)->graph, stamp);
    if (command->kind != KP_COMMAND_LAUNCH || !queue->device->observers.stamp_launch)
        return kp_perform(queue, command);
    kp_launch_command stamped;
    memcpy(&stamped, command, command->size);
    stamped.stamp = stamp;
    return kp_perform(queue, &stamped.head);
}

static kp_status launch_steps(kp_device *device, kp_step *steps, size_t count) {
    kp_float_mode callers = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    kp_status status = device->backend.launch_steps(device->native, steps, count);
    kp_swap_float_mode(callers);
    return status;
}

static kp_status run_commands(kp_queue *queue, kp_graph *graph, uint64_t stamp) {
    for (size_t first = 0, end = 0; first < graph->command_count; first = end) {
        while (graph->steps[end].dispatch)
            end++;
        KP_TRY(end > first ? launch_steps(graph->device, graph->steps + first, end - first)
                           : perform(queue, graph->order[end++]->command, stamp));
    }
    return KP_OK;
}

static kp_status start_after_last_replay(kp_queue *queue, kp_graph *graph, uint64_t stamp) {
    const kp_backend *backend = &graph->device->backend;
    void *device = graph->device->native, *event = NULL;
    KP_TRY(kp_need_driver(graph->device));
    if (graph->last_replay)
        KP_TRY(backend->stream_wait_event(device, queue->stream, graph->last_replay));
    kp_status status =
        kp_queue_note(queue, graph->native ? backend->launch_graph(device, queue->stream, graph->native)
                                           : run_commands(queue, graph, stamp));
    /* With no event for the next replay to wait for, this one has to be over. */
    kp_status recorded = backend->record_event(device, queue->stream, &event);
    if (recorded)
        kp_queue_settle(queue);
    if (graph->last_replay)
        backend->destroy_event(device, graph->last_replay);
    graph->last_replay = event;
    return status ? status : recorded;
}

kp_status kp_graph_replay(kp_queue *queue, kp_graph *graph, uint64_t stamp) {
    if (pthread_mutex_lock(&graph->lock))
        return kp_fail(
            KP_ERR_DEADLOCK,
            "a graph's host task may not wait for a replay of that graph, as that would never end");
    bool had_error = atomic_load(&queue->has_error);
    kp_status status =
        (kp_has_streams(graph->device) ? start_after_last_replay : run_commands)(queue, graph, stamp);
    pthread_mutex_unlock(&graph->lock);
    if (status || had_error || !atomic_load(&queue->has_error))
        return status;
    /* The wait before a host task has found that a kernel failed. */
    kp_error found;
    kp_queue_peek_error(queue, &found);
    return kp_error_raise(&found);
}
