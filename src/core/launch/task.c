/* Packs a kernel's arguments, and enqueues the launch. */
#include "workdiv.h"

#include <stdlib.h>
#include <string.h>

struct kp_task {
    kp_refs refs;
    kp_launch_command command;
};

__attribute__((cold)) static kp_status fail_arguments(const kp_blob_kernel *spec, const char *problem) {
    char signature[KP_MESSAGE_BYTES] = "";
    for (uint32_t i = 0; i < spec->arg_count; i++)
        kp_append(signature, sizeof signature, "%s%s %s", i ? ", " : "", spec->params[i].spelling,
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

static void add_sizes(const kp_arg *place, kp_launch_command *command) {
    const kp_vec blocks = command->dispatch.div.blocks, threads = command->dispatch.div.threads;
    const kp_gpu_sizes sizes = {{(uint32_t)blocks.x, (uint32_t)blocks.y, (uint32_t)blocks.z},
                                {(uint32_t)threads.x, (uint32_t)threads.y, (uint32_t)threads.z}};
    memcpy(command->args + place->offset, &sizes, sizeof sizes);
    command->head.size = (uint16_t)(offsetof(kp_launch_command, args) + place->offset + sizeof sizes);
}

static kp_status build(const kp_kernel *kernel, const kp_launch *launch, size_t count,
                       const void *const *args, const size_t *sizes, kp_launch_command *out) {
    out->head = (kp_command){KP_COMMAND_LAUNCH,
                             (uint16_t)(offsetof(kp_launch_command, args) + kernel->spec->arg_bytes), false};
    out->kernel = kernel;
    out->name = kernel->spec->name;
    out->may_report = kernel->spec->uses & KP_USES_REPORT;
    out->stamp = 0;
    out->bytes_in_reach = 0;
    KP_TRY(pack(kernel->spec, count, args, sizes, out->args));
    KP_TRY(kp_prepare(kernel, launch, &out->dispatch));
    if (kernel->sizes)
        add_sizes(kernel->sizes, out);
    if (kernel->spec->uses & KP_USES_SHARED_BYTES_FN && !launch->shared_bytes && out->dispatch.entry)
        return kp_fail(KP_ERR_INVALID,
                       "kernel '%s' has KP_SHARED_BYTES_FN, which only its generated launchers call; set "
                       "`shared_bytes` in the launch, to 1 if it needs none",
                       kernel->spec->name);
    return KP_OK;
}

/* A task's command is shared, so this changes a copy. */
static kp_status submit_stamped(kp_queue *queue, const kp_launch_command *command) {
    const kp_observers *observers = &queue->device->observers;
    kp_launch_command stamped;
    memcpy(&stamped, command, command->head.size);
    if (observers->stamp_launch)
        stamped.stamp = observers->stamp_launch();
    if (observers->bytes_in_reach)
        stamped.bytes_in_reach = observers->bytes_in_reach(command);
    return kp_submit(queue, &stamped.head);
}

static kp_status submit(kp_queue *queue, const kp_launch_command *command) {
    const kp_device *home = command->kernel->device;
    if (queue->device != home)
        return kp_fail(
            KP_ERR_INVALID,
            "kernel '%s' was loaded on %s:%d, and the queue is on %s:%d; load its module there too",
            command->kernel->spec->name, home->info.backend, home->info.index, queue->device->info.backend,
            queue->device->info.index);
    if (!command->dispatch.entry)
        return KP_OK;
    return home->observers.stamp_launch || home->observers.bytes_in_reach ? submit_stamped(queue, command)
                                                                          : kp_submit(queue, &command->head);
}

kp_status kp_enqueue_kernel(kp_queue *queue, kp_kernel *kernel, const kp_launch *launch, size_t count,
                            const void *const *args, const size_t *sizes) {
    KP_NEED(queue);
    KP_NEED_IN(queue, kernel);
    KP_NEED_IN(queue, launch);
    kp_launch_command command;
    kp_status status = build(kernel, launch, count, args, sizes, &command);
    const kp_observers *observers = &kernel->device->observers;
    if (status)
        return kp_enqueued(queue, observers->launch_refused ? observers->launch_refused(queue, kernel, status)
                                                            : status);
    return kp_enqueued(queue, submit(queue, &command));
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
    KP_NEED_IN(queue, task);
    return kp_enqueued(queue, submit(queue, &task->command));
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
