#include "core/watch/span.h"

typedef struct host_command {
    kp_command head;
    kp_host_fn *task;
    kp_callback_fn *callback;
    void *user;
    bool *has_run; /* on a blocking queue */
} host_command;

static kp_status run_host(kp_queue *queue, kp_command *head) {
    host_command *command = (host_command *)head;
    kp_error so_far;
    kp_queue_settle(queue);
    kp_queue_peek_error(queue, &so_far);
    /* This gives a callback the message, too. */
    kp_error_raise(&so_far);
    if (command->has_run)
        *command->has_run = true;
    if (command->callback) {
        kp_span *span = kp_span_begin(queue, KP_SPAN_HOST, "callback", 0);
        command->callback(command->user, so_far.status);
        return kp_span_end(span, KP_OK);
    }
    if (so_far.status)
        return KP_OK;
    unsigned failures = kp_failure_count();
    kp_span *span = kp_span_begin(queue, KP_SPAN_HOST, "host task", 0);
    kp_status status = kp_span_end(span, command->task(command->user));
    if (status == KP_OK)
        return KP_OK;
    bool has_cause = kp_failure_count() != failures && kp_last_status() == status;
    return kp_fail(status, "a host task returned %s (%d)%s%s", kp_status_name(status), (int)status,
                   has_cause ? ": " : "", has_cause ? kp_last_error() : "");
}

kp_status kp_enqueue_host(kp_queue *queue, kp_host_fn *fn, void *user) {
    KP_NEED(queue);
    KP_TRY(kp_need(fn ? queue : NULL, __func__, "fn"));
    host_command command = {{run_host, sizeof command, KP_COMMAND_ON_HOST}, .task = fn, .user = user};
    return kp_submit(queue, &command.head);
}

kp_status kp_enqueue_callback(kp_queue *queue, kp_callback_fn *fn, void *user) {
    KP_NEED(queue);
    KP_TRY(kp_need(fn ? queue : NULL, __func__, "fn"));
    bool has_run = false;
    host_command command = {{run_host, sizeof command, KP_COMMAND_ON_HOST},
                            .callback = fn,
                            .user = user,
                            .has_run = queue->kind == KP_QUEUE_BLOCKING ? &has_run : NULL};
    kp_status status = kp_submit(queue, &command.head);
    /* A failure promises that the callback never runs. */
    return has_run ? KP_OK : status;
}
