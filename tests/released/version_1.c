/* Runs version-1.kpb, the first blob of this format. */
#include "running.h"

#include <sys/mman.h>
#include <unistd.h>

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
