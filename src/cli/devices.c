#include "commands.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_device(const kp_device_info *info) {
    printf("%s:%d  %s\n", info->backend, info->index, info->name);
    printf("    %s, %d %s, %.1f GiB\n", info->target, info->compute_units,
           info->is_gpu ? "multiprocessors" : "workers", (double)info->memory_bytes / (1 << 30));
    printf("    a block: up to %" PRId64 " threads and %" PRIu64 " KiB of shared memory; warp sizes %s\n",
           info->max_block_threads, info->max_shared_bytes / 1024, size_names(info->warp_sizes));
    printf("    features: %s\n", feature_names(info->features));
}

static void print_backend(const char *backend) {
    int count = 0;
    if (kp_device_count(backend, &count))
        printf("%s  none: %s\n", backend, kp_last_error());
    for (int index = 0; index < count; index++) {
        kp_device_info info;
        if (kp_device_describe(backend, index, &info))
            printf("%s:%d  %s\n", backend, index, kp_last_error());
        else
            print_device(&info);
    }
}

/* Each backend gets a process: one driver may crash, or load libraries that keep the next from loading. */
int run_devices(words arguments) {
    (void)arguments;
    const char *backend;
    for (int i = 0; (backend = kp_backend_name(i)); i++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) {
            print_backend(backend);
            _exit(fflush(stdout) != 0);
        }
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            die("cannot start a process: %s", strerror(errno));
        if (status)
            printf("%s  none: its driver ended the process that asked\n", backend);
    }
    return 0;
}
