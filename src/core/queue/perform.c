/* From a command's kind to the code that runs it. */
#include "mark.h"
#include "os/float_mode.h"
#include "report.h"

kp_status kp_start_launch(kp_queue *queue, const kp_launch_command *command, const kp_check *check) {
    kp_device *device = queue->device;
    kp_dispatch dispatch = command->dispatch;
    dispatch.args = command->args;
    dispatch.check = check;
    return command->may_report ? kp_launch_reporting(queue, &dispatch)
                               : device->backend.launch(device->native, queue->stream, &dispatch);
}

static kp_status launch(kp_queue *queue, const kp_launch_command *command) {
    const kp_observers *observers = &queue->device->observers;
    kp_float_mode callers = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    kp_status status = observers->start_launch ? observers->start_launch(queue, command)
                                               : kp_start_launch(queue, command, NULL);
    kp_swap_float_mode(callers);
    return status ? kp_fail(status, "kernel '%s': %s", command->name, kp_last_error()) : KP_OK;
}

static kp_status work(kp_queue *queue, const kp_command *command, kp_status so_far) {
    const kp_host_command *host = (const kp_host_command *)command;
    switch (command->kind) {
    case KP_COMMAND_LAUNCH: return launch(queue, (const kp_launch_command *)command);
    case KP_COMMAND_COPY: return kp_perform_copy(queue, (const kp_copy_command *)command);
    case KP_COMMAND_FILL: return kp_perform_fill(queue, (const kp_fill_command *)command);
    case KP_COMMAND_HOST_TASK: return kp_perform_host_task(host);
    default: host->callback(host->user, so_far); return KP_OK;
    }
}

kp_status kp_work_observed(kp_queue *queue, const kp_command *command, kp_status so_far) {
    const kp_observers *observers = &queue->device->observers;
    void *token = observers->command_began ? observers->command_began(queue, command) : NULL;
    kp_status status = work(queue, command, so_far);
    if (token)
        observers->command_ended(token, status);
    return status;
}

static kp_status call_host(kp_queue *queue, const kp_command *command) {
    kp_error so_far;
    kp_queue_settle(queue);
    kp_queue_peek_error(queue, &so_far);
    /* This gives a callback the message, too. */
    kp_error_raise(&so_far);
    return so_far.status && command->kind == KP_COMMAND_HOST_TASK
               ? KP_OK
               : kp_work_observed(queue, command, so_far.status);
}

kp_status kp_perform(kp_queue *queue, const kp_command *command) {
    switch (command->kind) {
    case KP_COMMAND_RECORD: return kp_perform_record(queue, ((const kp_mark_command *)command)->mark);
    case KP_COMMAND_WAIT: return kp_perform_wait(queue, ((const kp_mark_command *)command)->mark);
    case KP_COMMAND_GRAPH: {
        const kp_graph_command *replayed = (const kp_graph_command *)command;
        return replayed->replay(queue, replayed->graph, replayed->stamp);
    }
    case KP_COMMAND_HOST_TASK:
    case KP_COMMAND_CALLBACK: return call_host(queue, command);
    default:
        KP_TRY(kp_need_driver(queue->device));
        if (command->is_on_host)
            kp_queue_settle(queue);
        return kp_work_observed(queue, command, KP_OK);
    }
}

void kp_command_drop(const kp_command *command) {
    if (command->kind == KP_COMMAND_RECORD || command->kind == KP_COMMAND_WAIT)
        kp_mark_release(((const kp_mark_command *)command)->mark);
}
