/* How checking and tracing see what the layers below them do. Opening a device fills in the slots that the
 * environment asks for; the rest stay NULL. */
#ifndef KP_OBSERVERS_H
#define KP_OBSERVERS_H

#include "core/base/base.h"

struct kp_allocation;
struct kp_command;
struct kp_launch_command;

typedef struct kp_observers {
    kp_status (*allocated)(struct kp_allocation *allocation);
    /* Takes over one that the program freed, and retires it when it likes. Nothing is cached then. */
    void (*freed)(struct kp_allocation *allocation);
    void (*destroyed)(struct kp_allocation *allocation);
    void (*trimmed)(void);

    /* May refuse a launch before it is divided. */
    kp_status (*vet_kernel)(const kp_kernel *kernel);
    /* Returns the status for the caller. */
    kp_status (*launch_refused)(kp_queue *queue, const kp_kernel *kernel, kp_status status);
    /* What a launch is to remember of the moment when it was enqueued. */
    uint64_t (*stamp_launch)(void);
    /* Asked at that moment too, since a free that is enqueued later makes its allocation unknown at once. */
    size_t (*bytes_in_reach)(const struct kp_launch_command *command);
    /* Stands in for kp_start_launch(). */
    kp_status (*start_launch)(kp_queue *queue, const struct kp_launch_command *command);

    /* Around each launch, copy, fill and host function. The second is called if the first gave a token. */
    void *(*command_began)(kp_queue *queue, const struct kp_command *command);
    void (*command_ended)(void *token, kp_status status);
    void (*queue_waited)(kp_queue *queue);
    void (*queue_finished)(kp_queue *queue);
} kp_observers;

#endif
