/* Runs a blob of format version 1, as a program of that release would. */
#include "testing.h"

#include <kport/kport.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 64 };

static kp_device *device;
static kp_queue *queue;
static kp_module *module;
static int32_t *x, host[N];

__attribute__((constructor)) static void open_all(void) {
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_ASYNC, &queue) ||
        kp_module_load_file(device, BLOB, &module) || !(x = kp_alloc(device, KP_MEM_DEVICE, sizeof host)))
        exit(fprintf(stderr, "%s\n", kp_last_error()) != 0);
}

/* `x` starts as 100, 101 and so on, and ends up in `host`. */
static kp_status run(const char *name, kp_launch launch, size_t count, const void *const *args,
                     const size_t *sizes) {
    kp_kernel *kernel;
    for (int i = 0; i < N; i++)
        host[i] = 100 + i;
    assert_ok(kp_module_kernel(module, name, &kernel));
    assert_ok(kp_copy(queue, x, host, sizeof host));
    kp_status status = kp_enqueue_kernel(queue, kernel, &launch, count, args, sizes);
    kp_kernel_release(kernel);
    assert_ok(kp_copy(queue, host, x, sizeof host));
    kp_status waited = kp_queue_wait(queue);
    return status ? status : waited;
}

static kp_status run_on_x(const char *name, kp_launch launch) {
    return run(name, launch, 1, (const void *[]){(void *)&x}, (size_t[]){sizeof x});
}

TEST(both_entries_take_a_struct_and_variables) {
    struct {
        signed char sign;
        float slope;
        int32_t *values;
    } line = {-1, 2.5F, x};
    kp_idx side = 8;
    int32_t offset = 7, launches;
    const kp_launch shapes[] = {kp_over_nd(KP_VEC(8, 8)),
                                kp_exact((kp_workdiv){KP_VEC(2), KP_VEC(2, 2), KP_VEC(1, 3)})};
    for (size_t shape = 0; shape < LENGTH(shapes); shape++) {
        assert_ok(run("draw", shapes[shape], 3, (const void *[]){&side, &side, &line},
                      (size_t[]){sizeof side, sizeof side, sizeof line}));
        for (int i = 0; i < N; i++)
            assert_int_equal(host[i], -(i % 8 * 5 / 2) + i / 8 + offset);
        offset = 1000;
        assert_ok(kp_module_write(queue, module, "offset", &offset, sizeof offset));
    }
    assert_ok(kp_module_read(queue, module, "launches", &launches, sizeof launches));
    assert_ok(kp_queue_wait(queue));
    assert_int_equal(launches, 2);
}

TEST(a_block_shares_memory_and_keeps_its_mark) {
    kp_launch launch = kp_threads(1, N);
    launch.shared_bytes = sizeof host;
    assert_ok(run_on_x("reverse", launch));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], 63 - i);
    assert_int_equal(run_on_x("reverse", kp_threads(1, N + 1)), KP_ERR_LIMIT);
}

TEST(warps_and_grids_meet) {
    kp_device_info info;
    assert_ok(kp_device_get_info(device, &info));
    if (info.warp_sizes & (32 | 64)) {
        assert_ok(run_on_x("swap_lanes", kp_threads(1, N)));
        for (int i = 0; i < N; i++)
            assert_int_equal(host[i], 100 + (i ^ 1));
    }
    kp_launch launch = kp_threads(1, 8);
    launch.cooperative = true;
    assert_ok(run_on_x("meet", launch));
    assert_int_equal(host[1], 108);
}

TEST(a_kernel_prints_and_asserts) {
    int32_t value = -3;
    char printed[32] = "";
    int terminal = dup(STDOUT_FILENO), file = memfd_create("printed", 0);
    if (terminal < 0 || file < 0 || fflush(stdout) || dup2(file, STDOUT_FILENO) < 0)
        abort();
    kp_status status =
        run("complain", kp_threads(1, 1), 1, (const void *[]){&value}, (size_t[]){sizeof value});
    fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    assert_true(pread(file, printed, sizeof printed - 1, 0) > 0);
    close(file);
    close(terminal);
    assert_string_equal(printed, "# value -3\n");
    assert_int_equal(status, KP_ERR_KERNEL);
    assert_has(kp_last_error(), "value > 0");
}

RUN_TESTS(T(both_entries_take_a_struct_and_variables), T(a_block_shares_memory_and_keeps_its_mark),
          T(warps_and_grids_meet), T(a_kernel_prints_and_asserts))
