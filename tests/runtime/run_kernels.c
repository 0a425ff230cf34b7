/* Usage: run-kernels BLOB BLOCKS THREADS WORDS KERNEL... Runs each `kernel(int *)` on zeros in device memory,
 * and prints a line of the words that it left, or of the error. On a simulated card a line of its counts
 * follows. The variable SHARED_BYTES gives the dynamic shared memory. */
#include <kport/kport.h>

#include "sim/control.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_counts(const char *backend) {
    void *driver =
        dlopen(strcmp(backend, "hip") ? "libcuda.so.1" : "libamdhip64.so.7", RTLD_NOW | RTLD_NOLOAD);
    const kp_sim_control *control = driver ? dlsym(driver, "kp_sim") : NULL;
    if (!control)
        return;
    kp_sim_counts c;
    control->take_counts(&c);
    printf("counts: %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
           c.instructions, c.bytes[0], c.bytes[1], c.sectors[0], c.sectors[1], c.bank_conflicts);
}

static bool run(kp_queue *queue, kp_module *module, const char *name, kp_launch launch, size_t words) {
    kp_kernel *kernel = NULL;
    kp_device *device = kp_queue_device(queue);
    size_t bytes = words * sizeof(int);
    int *results = calloc(words, sizeof(int)), *x = kp_alloc(device, KP_MEM_DEVICE, bytes);
    bool has_run =
        results && x && !kp_module_kernel(module, name, &kernel) && !kp_memset(queue, x, 0, bytes) &&
        !kp_enqueue_kernel(queue, kernel, &launch, 1, (const void *[]){(void *)&x}, (size_t[]){sizeof x}) &&
        !kp_copy(queue, results, x, bytes);
    printf("%s:", name);
    for (size_t i = 0; has_run && i < words; i++)
        printf(" %d", results[i]);
    printf("%s%s\n", has_run ? "" : " error: ", has_run ? "" : kp_last_error());
    print_counts(kp_device_backend(device));
    fflush(stdout);
    kp_kernel_release(kernel);
    kp_free(device, x);
    free(results);
    return has_run;
}

int main(int argc, char **argv) {
    kp_device *device;
    kp_queue *queue;
    kp_module *module;
    if (argc < 6 || kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
        kp_module_load_file(device, argv[1], &module)) {
        fprintf(stderr, "run-kernels: %s\n", kp_last_error());
        return 2;
    }
    char *rows = NULL; /* as in 16,4 */
    const kp_idx row = strtol(argv[3], &rows, 10);
    kp_launch launch =
        kp_threads_nd(KP_VEC(strtol(argv[2], NULL, 10)), KP_VEC(row, *rows ? strtol(rows + 1, NULL, 10) : 1));
    const char *shared_bytes = getenv("SHARED_BYTES");
    launch.shared_bytes = shared_bytes ? strtoul(shared_bytes, NULL, 10) : 0;
    bool has_failed = false;
    for (int i = 5; i < argc; i++)
        has_failed |= !run(queue, module, argv[i], launch, strtoul(argv[4], NULL, 10));
    return has_failed;
}
