#include "queue.h"

kp_status kp_perform_host_task(const kp_host_command *command) {
    unsigned failures = kp_failure_count();
    kp_status status = command->task(command->user);
    if (status == KP_OK)
        return KP_OK;
    bool has_cause = kp_failure_count() != failures && kp_last_status() == status;
    return kp_fail(status, "a host task returned %s (%d)%s%s", kp_status_name(status), (int)status,
                   has_cause ? ": " : "", has_cause ? kp_last_error() : "");
}

kp_status kp_enqueue_host(kp_queue *queue, kp_host_fn *fn, void *user) {
    KP_NEED(queue);
    KP_TRY(kp_enqueued(queue, kp_need(fn ? queue : NULL, __func__, "fn")));
    kp_host_command command = {{KP_COMMAND_HOST_TASK, sizeof command, true}, .task = fn, .user = user};
    return kp_submit(queue, &command.head);
}

kp_status kp_enqueue_callback(kp_queue *queue, kp_callback_fn *fn, void *user) {
    KP_NEED(queue);
    KP_TRY(kp_enqueued(queue, kp_need(fn ? queue : NULL, __func__, "fn")));
    kp_host_command command = {{KP_COMMAND_CALLBACK, sizeof command, true}, .callback = fn, .user = user};
    uint64_t position = UINT64_MAX;
    kp_status status = kp_submit_at(queue, &command.head, &position);
    /* A failure promises that the callback never runs. */
    return position == UINT64_MAX ? status : KP_OK;
}
