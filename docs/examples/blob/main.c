/* Runs saxpy from a file, with no generated code. Make the file with `kportcc ../first/saxpy.c -o saxpy.kpb`.
 */
#include "../check.h"

int main(int argc, char **argv) {
    kp_queue *queue = open_queue(NULL);
    kp_device *device = kp_queue_device(queue);
    kp_module *module;
    kp_kernel *kernel;
    check(kp_module_load_file(device, argc > 1 ? argv[1] : "saxpy.kpb", &module));
    check(kp_module_kernel(module, "saxpy", &kernel));

    kp_idx n = 1000;
    float a = 2, *x = checked(kp_alloc(device, KP_MEM_PINNED, (size_t)n * sizeof *x));
    float *y = checked(kp_alloc(device, KP_MEM_PINNED, (size_t)n * sizeof *y));
    for (int i = 0; i < n; i++)
        x[i] = y[i] = (float)i;

    kp_launch launch = kp_over(n);
    const void *args[] = {&n, &a, &x, &y};
    const size_t sizes[] = {sizeof n, sizeof a, sizeof x, sizeof y};
    check(kp_enqueue_kernel(queue, kernel, &launch, 4, args, sizes));
    check(kp_queue_wait(queue));
    printf("y[999] = %g on %s\n", y[999], kp_device_backend(device));

    kp_free(device, x);
    kp_free(device, y);
    kp_kernel_release(kernel);
    kp_module_release(module);
    kp_queue_release(queue);
    return 0;
}
