/* Packs a kernel's arguments, and enqueues the launch. */
#include "core/check/check.h"
#include "core/check/ledger.h"
#include "core/watch/launches.h"

#include <stdlib.h>
#include <string.h>

/* Only as much of `args` as the kernel has is ever copied. */
typedef struct launch_command {
    kp_command head;
    const kp_kernel *kernel;
    kp_dispatch dispatch;
    unsigned char args[KP_MAX_ARG_BYTES];
} launch_command;

struct kp_task {
    kp_refs refs;
    launch_command command;
};

/* A launch that is checked, logged or timed. Others pay nothing for that. */
typedef struct watched_command {
    kp_command head;
    uint64_t frees; /* that came before it */
    launch_command launch;
} watched_command;

/* A task's command is shared, so this leaves it as it is. */
static inline kp_status start_launch(kp_queue *queue, const launch_command *command, const kp_check *check) {
    kp_device *device = queue->device;
    kp_dispatch dispatch = command->dispatch;
    dispatch.args = command->args;
    dispatch.check = check;
    return command->kernel->spec->uses & KP_USES_REPORT
               ? kp_launch_reporting(queue, &dispatch)
               : device->backend.launch(device->native, queue->stream, &dispatch);
}

static kp_status blame(const kp_kernel *kernel, kp_status status) {
    return status ? kp_fail(status, "kernel '%s': %s", kernel->spec->name, kp_last_error()) : KP_OK;
}

static kp_status run_launch(kp_queue *queue, kp_command *head) {
    const launch_command *command = (launch_command *)head;
    return blame(command->kernel, start_launch(queue, command, NULL));
}

static kp_status run_watched(kp_queue *queue, kp_command *head) {
    const watched_command *command = (watched_command *)head;
    const launch_command *launch = &command->launch;
    bool is_checked = queue->device->is_checked;
    kp_launch_check check;
    if (is_checked)
        KP_TRY(blame(launch->kernel,
                     kp_launch_check_start(&check, launch->kernel, launch->args, command->frees)));
    kp_span *span = kp_watch_launch(queue, launch->kernel, &launch->dispatch, launch->args);
    return blame(launch->kernel,
                 kp_span_end(span, start_launch(queue, launch, is_checked ? &check.services : NULL)));
}

static kp_status submit_watched(kp_queue *queue, const launch_command *launch) {
    watched_command command;
    command.head = (kp_command){run_watched, (uint32_t)offsetof(watched_command, launch) + launch->head.size,
                                launch->head.flags};
    command.frees = kp_ledger_frees();
    memcpy(&command.launch, launch, launch->head.size);
    return kp_submit(queue, &command.head);
}

__attribute__((cold)) static kp_status fail_arguments(const kp_blob_kernel *spec, const char *problem) {
    char signature[KP_MESSAGE_BYTES] = "";
    for (uint32_t i = 0; i < spec->arg_count; i++)
        kp_append(signature, sizeof signature, "%s%s %s", i ? ", " : "", spec->params[i].type,
                  spec->params[i].name);
    return kp_fail(KP_ERR_INVALID, "kernel '%s': %s; pass (%s), without the kp_acc", spec->name, problem,
                   signature);
}

static kp_status pack(const kp_blob_kernel *spec, size_t count, const void *const *args, const size_t *sizes,
                      unsigned char *packed) {
    if (count != spec->arg_count) {
        kp_set_message("it takes %u arguments, and got %zu", spec->arg_count, count);
        return fail_arguments(spec, kp_last_error());
    }
    if (count && (!args || !sizes))
        return fail_arguments(spec, "`args` or `sizes` is NULL");
    for (size_t i = 0; i < count; i++) {
        const kp_arg *arg = &spec->args[i];
        if (sizes[i] != arg->size || !args[i]) {
            kp_set_message("argument %zu ('%s') has a size of %u bytes, and got %zu%s", i,
                           spec->params[i].name, arg->size, sizes[i], args[i] ? "" : " at NULL");
            return fail_arguments(spec, kp_last_error());
        }
        /* Constant sizes compile to one move. */
        if (arg->size == 8)
            memcpy(packed + arg->offset, args[i], 8);
        else if (arg->size == 4)
            memcpy(packed + arg->offset, args[i], 4);
        else
            memcpy(packed + arg->offset, args[i], arg->size);
    }
    return KP_OK;
}

static kp_status build(const kp_kernel *kernel, const kp_launch *launch, size_t count,
                       const void *const *args, const size_t *sizes, launch_command *out) {
    out->head = (kp_command){run_launch, (uint32_t)offsetof(launch_command, args) + kernel->spec->arg_bytes,
                             KP_COMMAND_LAZY};
    out->kernel = kernel;
    KP_TRY(pack(kernel->spec, count, args, sizes, out->args));
    KP_TRY(kp_prepare(kernel, launch, &out->dispatch));
    if (kernel->spec->uses & KP_USES_SHARED_BYTES_FN && !launch->shared_bytes && out->dispatch.entry)
        return kp_fail(KP_ERR_INVALID,
                       "kernel '%s' has KP_SHARED_BYTES_FN, which only its generated launchers call; set "
                       "`shared_bytes` in the launch, to 1 if it needs none",
                       kernel->spec->name);
    return KP_OK;
}

static kp_status submit(kp_queue *queue, launch_command *command) {
    const kp_device *home = command->kernel->device;
    if (queue->device != home)
        return kp_fail(
            KP_ERR_INVALID,
            "kernel '%s' was loaded on %s:%d, and the queue is on %s:%d; load its module there too",
            command->kernel->spec->name, home->info.backend, home->info.index, queue->device->info.backend,
            queue->device->info.index);
    if (!command->dispatch.entry)
        return KP_OK;
    bool is_watched = home->is_checked || home->is_logged || home->is_timed;
    return is_watched ? submit_watched(queue, command) : kp_submit(queue, &command->head);
}

kp_status kp_enqueue_kernel(kp_queue *queue, kp_kernel *kernel, const kp_launch *launch, size_t count,
                            const void *const *args, const size_t *sizes) {
    KP_NEED(queue);
    KP_NEED(kernel);
    KP_NEED(launch);
    launch_command command;
    kp_status status = build(kernel, launch, count, args, sizes, &command);
    if (status)
        return kernel->device->is_checked ? kp_note_refusal(queue, kernel, status) : status;
    return submit(queue, &command);
}

kp_status kp_task_create(kp_kernel *kernel, const kp_launch *launch, size_t count, const void *const *args,
                         const size_t *sizes, kp_task **out_task) {
    KP_NEED(kernel);
    KP_NEED(launch);
    KP_NEED(out_task);
    kp_task *task = calloc(1, sizeof *task);
    if (!task)
        return kp_fail_memory("a task");
    kp_status status = build(kernel, launch, count, args, sizes, &task->command);
    if (status) {
        free(task);
        return status;
    }
    atomic_init(&task->refs, 1);
    kp_kernel_retain(kernel);
    *out_task = task;
    return KP_OK;
}

kp_status kp_enqueue(kp_queue *queue, kp_task *task) {
    KP_NEED(queue);
    KP_NEED(task);
    return submit(queue, &task->command);
}

kp_task *kp_task_retain(kp_task *task) {
    if (task)
        kp_ref(&task->refs);
    return task;
}

void kp_task_release(kp_task *task) {
    if (!task || !kp_unref(&task->refs))
        return;
    kp_module_release(task->command.kernel->module);
    free(task);
}
