/* Usage: digests BLOB KERNEL... Runs each `kernel(unsigned, unsigned *)` in several shapes, and prints a
 * digest of what it wrote in each. */
#include <kport/kport.h>

#include "shapes.h"

#include <string.h>

static kp_status run(kp_queue *queue, kp_module *module, const char *name, int shape_number, unsigned *out) {
    int shape[3];
    find_shape(name, shape_number, shape);
    kp_kernel *kernel = NULL;
    kp_launch launch = kp_threads_nd(KP_VEC(BLOCKS), KP_VEC(shape[0], shape[1], shape[2]));
    const unsigned seed = (unsigned)shape[0];
    memset(out, 0, sizeof(unsigned[WORDS]));
    kp_status status = kp_module_kernel(module, name, &kernel);
    if (!status)
        status = kp_enqueue_kernel(queue, kernel, &launch, 2, (const void *[]){&seed, (const void *)&out},
                                   (size_t[]){sizeof seed, sizeof out});
    if (!status)
        print_digest(name, shape, out);
    kp_kernel_release(kernel);
    return status;
}

int main(int argc, char **argv) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    kp_module *module = NULL;
    bool has_failed = argc < 3 || kp_device_open(NULL, &device) ||
                      kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
                      kp_module_load_file(device, argv[1], &module);
    unsigned *out = has_failed ? NULL : kp_alloc(device, KP_MEM_PINNED, sizeof(unsigned[WORDS]));
    has_failed = !out;
    for (int i = 2; i < argc && !has_failed; i++)
        for (int shape = 0; shape < SHAPES && !has_failed; shape++)
            has_failed = run(queue, module, argv[i], shape, out);
    if (has_failed)
        fprintf(stderr, "%s\n", kp_last_error());
    return has_failed;
}
