/* Runs a graph's commands in one queue, or has the driver run its own graph. As in plain queues, a failure
 * skips only host tasks, and only those that come after it in its branch or by way of an event. */
#include "core/queue/report.h"
#include "graph.h"
#include "os/float_mode.h"

#include <string.h>

typedef struct replay {
    kp_queue *queue;
    uint64_t stamp;
    kp_graph *innermost;
    kp_error first_error;
} replay;

static kp_status note(replay *r, kp_status status) {
    if (status && !r->first_error.status)
        kp_error_save(&r->first_error);
    return status ? kp_queue_note(r->queue, status) : KP_OK;
}

/* ---- Going into a graph, and out ---- */

static kp_status claim(kp_graph *graph) {
    pthread_mutex_lock(&graph->lock);
    bool is_own = graph->is_claimed && pthread_equal(graph->claimant, pthread_self());
    while (graph->is_claimed && !is_own)
        pthread_cond_wait(&graph->is_free, &graph->lock);
    graph->is_claimed = true;
    graph->claimant = pthread_self();
    pthread_mutex_unlock(&graph->lock);
    return is_own ? kp_fail(KP_ERR_DEADLOCK, "a graph's host task may not wait for a replay of that graph, "
                                             "as that would never end")
                  : KP_OK;
}

static void disclaim(kp_graph *graph) {
    pthread_mutex_lock(&graph->lock);
    graph->is_claimed = false;
    pthread_cond_signal(&graph->is_free);
    pthread_mutex_unlock(&graph->lock);
}

static kp_status enter(replay *r, kp_graph *graph, bool follows_failure) {
    const kp_backend *backend = &graph->device->backend;
    void *device = graph->device->native, *stream = r->queue->stream;
    KP_TRY(claim(graph));
    kp_status status =
        graph->last_replay ? backend->stream_wait_event(device, stream, graph->last_replay) : KP_OK;
    if (status) {
        disclaim(graph);
        return status;
    }
    graph->progress = (kp_progress){.number = graph->progress.number + 1,
                                    .outer = r->innermost,
                                    .commands_done = graph->native ? graph->command_count : 0,
                                    .failures_seen = atomic_load(&r->queue->failures),
                                    .have_all_failed = follows_failure};
    r->innermost = graph;
    return graph->native ? backend->launch_graph(device, stream, graph->native) : KP_OK;
}

static void leave(replay *r, kp_graph *graph) {
    const kp_backend *backend = &graph->device->backend;
    void *device = graph->device->native, *event = NULL;
    /* With no event for the next replay to wait for, this one has to be over. */
    if (kp_has_streams(graph->device) && note(r, backend->record_event(device, r->queue->stream, &event)))
        kp_queue_settle(r->queue);
    if (graph->last_replay)
        backend->destroy_event(device, graph->last_replay);
    graph->last_replay = event;
    r->innermost = graph->progress.outer;
    disclaim(graph);
}

/* ---- Which branches hold an error ---- */

static bool has_failed(const kp_graph *graph, size_t index) {
    return index != KP_NO_NODE && graph->nodes[index].failed_in == graph->progress.number;
}

/* Carries errors along branches and events, as far as the node. */
static bool follows_failure(kp_graph *graph, const kp_node *node) {
    kp_progress *progress = &graph->progress;
    for (kp_node *passed = NULL; passed != node;) {
        passed = graph->order[progress->nodes_traced++];
        if (has_failed(graph, passed->previous) || has_failed(graph, passed->awaited))
            passed->failed_in = progress->number;
    }
    return progress->have_all_failed || node->failed_in == progress->number;
}

/* Lays what has failed since the last command began on that command. A stream shows a failed assertion only
 * after a wait, which a graph of one branch can put off until a task is near. */
static void blame_last_command(replay *r, kp_graph *graph, const kp_command *next) {
    kp_progress *progress = &graph->progress;
    const kp_graph *nested = kp_nested_graph(next);
    bool must_know = graph->branch_count > 1 || (nested && nested->has_tasks);
    if (next->kind == KP_COMMAND_HOST_TASK || (must_know && kp_report_is_unread(r->queue))) {
        kp_status status = note(r, kp_queue_settle(r->queue));
        progress->have_all_failed |= status && status != KP_ERR_KERNEL;
    }
    unsigned failures = atomic_load(&r->queue->failures);
    if (failures == progress->failures_seen)
        return;
    progress->failures_seen = failures;
    if (progress->commands_done)
        graph->commands[progress->commands_done - 1]->failed_in = progress->number;
    else
        progress->have_all_failed = true;
}

/* ---- Commands ---- */

static kp_status perform(replay *r, kp_graph *graph, const kp_node *node) {
    const kp_command *command = node->command;
    kp_graph *nested = kp_nested_graph(command);
    if (nested)
        return enter(r, nested, nested->has_tasks && follows_failure(graph, node));
    if (command->kind == KP_COMMAND_HOST_TASK)
        return follows_failure(graph, node) ? KP_OK : kp_work_observed(r->queue, command, KP_OK);
    if (command->kind != KP_COMMAND_LAUNCH || !graph->device->observers.stamp_launch)
        return kp_perform(r->queue, command);
    kp_launch_command stamped;
    memcpy(&stamped, command, command->size);
    stamped.stamp = r->stamp;
    return kp_perform(r->queue, &stamped.head);
}

static kp_status launch_steps(kp_graph *graph) {
    kp_progress *progress = &graph->progress;
    kp_step *steps = graph->steps + progress->commands_done;
    size_t count = 1;
    while (steps[count].dispatch)
        count++;
    progress->commands_done += count;
    kp_float_mode callers = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    kp_status status = graph->device->backend.launch_steps(graph->device->native, steps, count);
    kp_swap_float_mode(callers);
    /* The backend does not say which it was. */
    progress->have_all_failed |= status != KP_OK;
    return status;
}

static void advance(replay *r, kp_graph *graph) {
    size_t next = graph->progress.commands_done;
    if (graph->has_tasks)
        blame_last_command(r, graph, graph->commands[next]->command);
    if (graph->steps[next].dispatch) {
        note(r, launch_steps(graph));
    } else {
        graph->progress.commands_done++;
        note(r, perform(r, graph, graph->commands[next]));
    }
}

kp_status kp_graph_replay(kp_queue *queue, kp_graph *graph, uint64_t stamp) {
    KP_TRY(kp_need_driver(graph->device));
    if (graph->has_tasks && kp_report_is_unread(queue))
        kp_queue_settle(queue);
    bool had_error = atomic_load(&queue->has_error);
    replay r; /* a message is too long to clear for each replay */
    r.queue = queue;
    r.stamp = stamp;
    r.innermost = NULL;
    r.first_error.status = KP_OK;
    note(&r, enter(&r, graph, had_error));
    while ((graph = r.innermost))
        (graph->progress.commands_done < graph->command_count ? advance : leave)(&r, graph);
    /* The wait before a copy through the host may have found an earlier one. */
    if (!had_error && atomic_load(&queue->has_error))
        kp_queue_peek_error(queue, &r.first_error);
    /* Its caller waits only for work that has not failed. */
    if (r.first_error.status && queue->kind == KP_QUEUE_BLOCKING)
        kp_queue_settle(queue);
    return kp_error_raise(&r.first_error);
}
