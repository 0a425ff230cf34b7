/* A command is plain data: a head whose kind names the struct that it starts. It is copied byte by byte, and
 * running it leaves it as it was, so it can run again. */
#ifndef KP_COMMAND_H
#define KP_COMMAND_H

#include "box.h"

typedef enum kp_command_kind {
    KP_COMMAND_LAUNCH,    /* kp_launch_command */
    KP_COMMAND_COPY,      /* kp_copy_command */
    KP_COMMAND_FILL,      /* kp_fill_command */
    KP_COMMAND_GRAPH,     /* kp_graph_command */
    KP_COMMAND_HOST_TASK, /* kp_host_command */
    KP_COMMAND_CALLBACK,  /* kp_host_command */
    KP_COMMAND_RECORD,    /* kp_mark_command */
    KP_COMMAND_WAIT,      /* kp_mark_command */
} kp_command_kind;

typedef struct kp_command {
    kp_command_kind kind;
    uint16_t size;
    bool is_on_host; /* it blocks a host thread even on a backend with streams */
} kp_command;

/* Its size covers only as much of `args` as the kernel has. */
typedef struct kp_launch_command {
    kp_command head;
    const kp_kernel *kernel;
    const char *name;
    bool may_report;       /* by kp_assert or kp_printf */
    uint64_t stamp;        /* from kp_observers.stamp_launch */
    size_t bytes_in_reach; /* from the observer of that name */
    kp_dispatch dispatch;
    unsigned char args[KP_MAX_ARG_BYTES + sizeof(kp_gpu_sizes)];
} kp_launch_command;

/* Copies and fills are on the host where the queue's driver cannot reach the memory. */
typedef struct kp_copy_command {
    kp_command head;
    kp_box to, from;
    kp_box_size size;
} kp_copy_command;

enum { KP_MOST_PATTERN_BYTES = 128 };

typedef struct kp_fill_command {
    kp_command head;
    kp_box to;
    kp_box_size size;
    size_t pattern_bytes;
    unsigned char pattern[KP_MOST_PATTERN_BYTES];
} kp_fill_command;

typedef struct kp_graph_command {
    kp_command head;
    kp_status (*replay)(kp_queue *queue, kp_graph *graph, uint64_t stamp);
    kp_graph *graph;
    uint64_t stamp; /* for each of its launches */
} kp_graph_command;

typedef struct kp_host_command {
    kp_command head;
    kp_host_fn *task;
    kp_callback_fn *callback;
    void *user;
} kp_host_command;

/* While it is queued it owns a reference to the mark. */
typedef struct kp_mark_command {
    kp_command head;
    struct kp_mark *mark;
} kp_mark_command;

/* perform.c */
/* Does the work, or on a backend with streams starts it. The commands before it have been performed. */
kp_status kp_perform(kp_queue *queue, const kp_command *command);
/* Does the work of a launch, a copy, a fill or a host function, whatever error the queue holds. */
kp_status kp_work_observed(kp_queue *queue, const kp_command *command, kp_status so_far);
/* Gives up what a queued command owns. */
void kp_command_drop(const kp_command *command);
kp_status kp_start_launch(kp_queue *queue, const kp_launch_command *command, const kp_check *check);

/* copy.c */
kp_status kp_perform_copy(kp_queue *queue, const kp_copy_command *command);
/* Starts a copy on the queue's device, from inside one of its commands. */
kp_status kp_start_copy(kp_queue *queue, const kp_box *to, const kp_box *from, kp_box_size size);
/* Copies between the host and `owner`, or by the queue's device if that is NULL, and waits for it. */
kp_status kp_copy_now(kp_queue *queue, kp_device *owner, void *to, const void *from, size_t bytes);

/* fill.c */
kp_status kp_perform_fill(kp_queue *queue, const kp_fill_command *command);

/* host_task.c */
kp_status kp_perform_host_task(const kp_host_command *command);

#endif
