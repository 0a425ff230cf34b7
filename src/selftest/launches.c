/* Arguments, indices, tasks, variables and reports. */
#include "basics.kp.h"
#include "harness.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

CASE(saxpy_takes_each_kind_of_launch) {
    enum { N = 10007 };
    float *x = HOST(float, N);
    for (int i = 0; i < N; i++)
        x[i] = (float)i;
    float *on_device = UPLOAD(x, N), *y = ZEROS(float, N);
    const kp_launch launches[] = {
        kp_over(N),       kp_over(1),        kp_over(3 * (kp_idx)N),
        kp_frames(7, 96), kp_threads(3, 33), kp_exact((kp_workdiv){KP_VEC(5), KP_VEC(4), KP_VEC(3)})};
    for (size_t i = 0; i < COUNT(launches); i++)
        OK(saxpy_launch(queue, launches[i], N, 2, on_device, y));
    y = FETCH(y, N);
    for (size_t i = 0; i < N; i++)
        EQUAL(y[i], 2 * COUNT(launches) * i);
}

CASE(scalars_arrive_intact) {
    int64_t *out = ZEROS(int64_t, 7);
    OK(echo_scalars_launch(queue, kp_over(1), (char)-3, INT64_MIN + 5, true, -300, BLUE, 1e9F, 200, out));
    const int64_t expected[] = {(char)-3, INT64_MIN + 5, 1, -300, BLUE, 1000000000, 200};
    CHECK(!memcmp(FETCH(out, 7), expected, sizeof expected));
}

CASE(structs_arrive_intact) {
    int64_t *out = ZEROS(int64_t, 8);
    OK(echo_structs_launch(queue, kp_over(1), 'a',
                           (mixed){'m', -(1L << 40), {1, 2, -3}, 5, 400, {.whole = -8}}, (padded){99}, 'z',
                           out));
    const int64_t expected[] = {'a', 'm', -(1L << 40), -3, 405, -8, 99, 'z'};
    CHECK(!memcmp(FETCH(out, 8), expected, sizeof expected));
}

CASE(structs_of_odd_alignment_arrive_intact) {
    int64_t *out = ZEROS(int64_t, 9);
    OK(echo_odd_structs_launch(queue, kp_over(1), 'a', (packed){'p', -(1L << 41)}, 'b', (loose){-77}, 'c',
                               (strict){1L << 42}, 'd', (cache_line){-9}, out));
    const int64_t expected[] = {'a', 'p', -(1L << 41), 'b', -77, 'c', 1L << 42, 'd', -9};
    CHECK(!memcmp(FETCH(out, 9), expected, sizeof expected));
}

CASE(arguments_take_896_bytes_and_are_copied_at_once) {
    largest value, original;
    for (size_t i = 0; i < sizeof value.bytes; i++)
        value.bytes[i] = original.bytes[i] = (unsigned char)draw(0, 255);
    unsigned char *out = device_zeros(sizeof value);
    hold(queue);
    OK(echo_largest_launch(queue, kp_over(sizeof value), value, out));
    memset(&value, 0, sizeof value);
    open_gates();
    CHECK(!memcmp(fetch(out, sizeof value), &original, sizeof value));
}

CASE(pointers_work_inside_structs_and_device_memory) {
    const int numbers[] = {1, 2, 3, 4, 5};
    int *from = UPLOAD(numbers, 5), *middle = ZEROS(int, 5), *to = ZEROS(int, 5);
    OK(double_view_launch(queue, kp_over(4), (view){from + 1, middle, 4}));
    view *stored = device_copy(&(view){middle, to + 1, 4}, sizeof *stored);
    OK(double_stored_view_launch(queue, kp_over(4), stored));
    OK(kp_memset(queue, &stored->count, 0, sizeof stored->count));
    CHECK(!memcmp(FETCH(to, 5), (int[]){0, 8, 12, 16, 20}, sizeof numbers));
    CHECK(!memcmp(FETCH(stored, 1), &(view){middle, to + 1, 0}, sizeof *stored));
}

static kp_vec times(kp_vec a, kp_vec b) {
    return KP_VEC(a.x * b.x, a.y * b.y, a.z * b.z);
}

static void check_places(kp_status (*launch)(kp_queue *, kp_launch, thread_place *), kp_workdiv div) {
    kp_vec grid = times(div.blocks, div.threads);
    thread_place *places = ZEROS(thread_place, volume(grid));
    OK(launch(queue, kp_exact(div), places));
    places = FETCH(places, volume(grid));
    for (kp_idx i = 0; i < volume(grid); i++) {
        kp_vec at = {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y}, size = div.threads;
        kp_vec block = {at.x / size.x, at.y / size.y, at.z / size.z},
               thread = {at.x % size.x, at.y % size.y, at.z % size.z};
        thread_place expected = {
            {div.blocks, grid, times(grid, div.elems), size, times(size, div.elems), div.elems},
            {block, at, times(at, div.elems), thread, times(thread, div.elems), KP_AT(0)}};
        CHECK(!memcmp(&places[i], &expected, sizeof expected));
        for (kp_level level = KP_GRID_BLOCKS; level <= KP_THREAD_ELEMS; level++) {
            kp_vec extent = kp_workdiv_extent(div, level);
            CHECK(!memcmp(&extent, &expected.extent[level], sizeof extent));
        }
    }
}

CASE(each_level_has_its_extent_and_index) {
    check_places(places_1d_launch, (kp_workdiv){KP_VEC(3), KP_VEC(5), KP_VEC(7)});
    check_places(places_1d_launch, (kp_workdiv){KP_VEC(3), KP_VEC(1), KP_VEC(1)});
    check_places(places_2d_launch, (kp_workdiv){KP_VEC(3, 2), KP_VEC(4, 5), KP_VEC(1)});
    check_places(places_2d_launch, (kp_workdiv){KP_VEC(3, 7), KP_VEC(1), KP_VEC(2, 3)});
    check_places(places_3d_launch, (kp_workdiv){KP_VEC(2, 3, 4), KP_VEC(4, 3, 2), KP_VEC(5, 6, 7)});
    check_places(places_3d_launch, (kp_workdiv){KP_VEC(5, 3, 4), KP_VEC(1), KP_VEC(1)});
}

CASE(once_per_grid_and_block) {
    for (int threads = 1; threads <= 9; threads += 8) {
        int *counts = ZEROS(int, 3);
        OK(count_once_launch(queue, kp_threads(5, threads), counts));
        CHECK(!memcmp(FETCH(counts, 3), (int[]){1, 5, threads == 1 && is_cpu_backend() && !is_checked()},
                      3 * sizeof(int)));
    }
}

CASE(tables_helpers_and_mem_functions_work) {
    enum { N = 280 };
    const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19}, picks[] = {40, 7, 19, 3, 0};
    int *out = ZEROS(int, N);
    OK(plain_c_launch(queue, kp_over(N), N, out));
    out = FETCH(out, N);
    for (int i = 0; i < N; i++) {
        int expected = "en"[i % 2] + picks[i % 5] + (i % 7 || i % 8 < 2);
        for (int j = 0; j < 8; j++) {
            int source = j >= 1 && j <= i % 7 ? j - 1 : j;
            expected += (source < i % 8 ? primes[source] : 0) + (j < i % 8 ? primes[j] : 0);
        }
        EQUAL(out[i], expected);
    }
}

CASE(awkward_c_gives_what_the_hosts_compiler_does) {
    enum { N = 500 };
    record *records = HOST(record, N);
    for (size_t i = 0; i < N * sizeof *records; i++)
        ((unsigned char *)records)[i] = (unsigned char)draw(0, 255);
    record *changed = device_copy(records, N * sizeof *records);
    uint64_t *out = ZEROS(uint64_t, N);
    OK(awkward_c_launch(queue, kp_over(N), N, changed, out));
    out = FETCH(out, N);
    for (uint32_t i = 0; i < N; i++)
        EQUAL(out[i], churn(&records[i], i * 2654435761U));
    CHECK(!memcmp(FETCH(changed, N), records, N * sizeof *records));
}

static void check_stack(kp_status (*launch)(kp_queue *, kp_launch, int, int *), const kp_kernel *kernel,
                        int words) {
    CHECK(attrs_of(kernel).local_bytes >= (size_t)words * sizeof(int));
    for (kp_idx threads = 1; threads <= 4; threads += 3) {
        int *out = ZEROS(int, 2 * threads);
        OK(launch(queue, kp_threads(2, threads), 3, out));
        out = FETCH(out, 2 * threads);
        for (int i = 0; i < 2 * threads; i++)
            EQUAL(out[i], 5 * i + words - 1);
    }
}

/* It is four times what CUDA starts with. */
CASE(a_stack_is_supplied) {
    check_stack(some_stack_launch, kernel_of(some_stack_kernel), SOME_STACK_WORDS);
}

/* A GPU sets that much aside for each thread that it can hold, which would take tens of gigabytes. */
CASE(a_large_stack_is_supplied) {
    ONLY_IF(!info.is_gpu, "a GPU would set tens of gigabytes aside for it");
    check_stack(deep_stack_launch, kernel_of(deep_stack_kernel), DEEP_STACK_WORDS);
}

CASE(arithmetic_is_ieee) {
    const float in[] = {1e8F, 1, 0x1p-140F, 2, 3};
    float *out = ZEROS(float, 4);
    OK(arithmetic_launch(queue, kp_over(1), UPLOAD(in, 5), out));
    out = FETCH(out, 4);
    CHECK(out[0] == 0 && out[2] == 1.0F / 3 && out[3] == 6);
    /* An OpenCL device may flush what is subnormal. */
    CHECK(out[1] == 0x1p-139F || (backend_is("opencl") && info.is_gpu && out[1] == 0));
}

CASE(a_task_runs_any_number_of_times) {
    int *x = ZEROS(int, 100);
    kp_task *task;
    OK(add_task(device, kp_over(100), 100, 3, x, &task));
    hold(queue);
    for (int i = 0; i < 50; i++)
        OK(kp_enqueue(queue, task));
    kp_task_release(task);
    open_gates();
    EQUAL(FETCH(x, 100)[99], 150);
}

CASE(wrong_arguments_are_refused) {
    kp_kernel *kernel = kernel_of(add_kernel), *missing;
    kp_launch launch = kp_over(1);
    kp_idx n = 1;
    int step = 4, *x = ZEROS(int, 1);
    const void *args[] = {&n, &step, (void *)&x};
    FAILS(kp_enqueue_kernel(queue, kernel, &launch, 2, args, (size_t[]){8, 4}), KP_ERR_INVALID, "takes 3",
          "got 2", "int step");
    FAILS(kp_enqueue_kernel(queue, kernel, &launch, 3, args, (size_t[]){8, 8, 8}), KP_ERR_INVALID, "'step'",
          "4 bytes", "got 8");
    FAILS(kp_enqueue_kernel(queue, kernel, &(kp_launch){0}, 3, args, (size_t[]){8, 4, 8}), KP_ERR_INVALID,
          "kp_over");
    FAILS(kp_module_kernel(kp_kernel_module(kernel), "subtract", &missing), KP_ERR_NOT_FOUND, "subtract",
          "saxpy");
    FAILS(add_launch(NULL, launch, n, step, x), KP_ERR_INVALID, "NULL");
    OK(kp_enqueue_kernel(queue, kernel, &launch, 3, args, (size_t[]){8, 4, 8}));
    EQUAL(*FETCH(x, 1), 4);
}

CASE(a_module_describes_itself) {
    const kp_module *module = kp_kernel_module(kernel_of(add_kernel));
    kp_kernel_info kernel = {.name = ""};
    kp_variable_info variable = {.name = ""};
    for (size_t i = 0; strcmp(kernel.name, "saxpy") != 0; i++)
        OK(kp_module_describe_kernel(module, i, &kernel));
    for (size_t i = 0; strcmp(variable.name, "weights") != 0; i++)
        OK(kp_module_describe_variable(module, i, &variable));
    EQUAL(kernel.param_count, 4);
    CHECK(kernel.params[0].type->kind == KP_VALUE_INT && kernel.params[0].size == sizeof(kp_idx));
    CHECK(kernel.params[2].type->points_to_const && kernel.params[2].type->target->kind == KP_VALUE_FLOAT);
    CHECK(!kernel.params[3].type->points_to_const && !strcmp(kernel.params[3].name, "y"));
    CHECK(variable.is_constant && variable.type->kind == KP_VALUE_ARRAY &&
          variable.size == 3 * variable.type->target->size);
    FAILS(kp_module_describe_kernel(module, kp_module_kernel_count(module), &kernel), KP_ERR_NOT_FOUND,
          "kernel");
    FAILS(kp_module_describe_variable(module, kp_module_variable_count(module), &variable), KP_ERR_NOT_FOUND,
          "variable");
}

CASE(device_variables_follow_queue_order) {
    int *first = ZEROS(int, 4), *second = ZEROS(int, 4), *counts = HOST(int, 2);
    const float original[] = {1, 2, 3}, changed[] = {10, 20, 30};
    mixed read_back;
    OK(launches_read(queue, &counts[0]));
    OK(target_write(queue, &first));
    OK(use_variables_launch(queue, kp_over(4), 4));
    OK(target_write(queue, &second));
    OK(weights_write(queue, changed));
    OK(use_variables_launch(queue, kp_threads(2, 2), 4));
    kp_kernel *kernel = kernel_of(use_variables_kernel);
    kp_module *module = kp_kernel_module(kernel);
    OK(kp_module_read(queue, module, "launches", &counts[1], sizeof(int)));
    OK(kp_module_write(queue, module, "weights", original, sizeof original));
    OK(sample_read(queue, &read_back));
    CHECK(!memcmp(FETCH(first, 4), (int[]){2, 4, 6, 2}, 4 * sizeof(int)));
    CHECK(!memcmp(FETCH(second, 4), (int[]){11, 22, 33, 11}, 4 * sizeof(int)));
    CHECK(counts[0] == 40 && counts[1] == 42);
    CHECK(read_back.wide == -5 && read_back.high == 300 && read_back.whole == 9);
    EQUAL(attrs_of(kernel).constant_bytes, sizeof original + sizeof(mixed));
    FAILS(kp_module_read(queue, module, "absent", counts, 4), KP_ERR_NOT_FOUND, "absent");
    FAILS(kp_module_read(queue, module, "launches", counts, 8), KP_ERR_INVALID, "launches");
}

CASE(a_failed_assertion_fails_the_launch_and_goes_on) {
    int *out = ZEROS(int, 12);
    OK(assert_below_launch(queue, kp_threads(3, 4), 9, out));
    FAILS(kp_queue_wait(queue), KP_ERR_KERNEL, "basics.c:", "i != limit", "block {2, 0, 0}",
          "thread {1, 0, 0}");
    CHECK(!memcmp(FETCH(out + 8, 3), (int[]){1, 2, 1}, 3 * sizeof(int)));
    OK(assert_below_launch(queue, kp_threads(3, 4), 12, out));
    OK(kp_queue_wait(queue));
}

static const char *printed_by(kp_status (*launch)(void)) {
    fflush(stdout);
    int saved = dup(STDOUT_FILENO), file = memfd_create("printed", 0);
    CHECK(saved >= 0 && file >= 0 && dup2(file, STDOUT_FILENO) >= 0);
    kp_status status = launch();
    status = status ? status : kp_queue_wait(queue);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    OK(status);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *text = host_zeros(size);
    EQUAL(pread(file, text, size, 0), size);
    close(file);
    return text;
}

static kp_status print_one_line(void) {
    return print_values_launch(queue, kp_threads(2, 2), -7, 2.5F);
}

static kp_status print_too_much(void) {
    return print_lines_launch(queue, kp_over(100000), 100000);
}

CASE(printf_is_printed_by_the_next_wait) {
    const char *flood = printed_by(print_too_much);
    CHECK(!strncmp(flood, "line ", 5) && strstr(flood, "was dropped"));
    CHECK(!strcmp(printed_by(print_one_line), "-7| 2.50|one|k|18446744073709551615|0xff|100%\n"));
}

CASE_OF_KIND(a_fault_loses_the_device_for_good, RUINOUS_CASE) {
    OK(add_launch(queue, kp_over(1), 1, 1, (int *)256));
    FAILS(kp_queue_wait(queue), KP_ERR_DEVICE_LOST, "lost");
    FAILS(kp_queue_wait(queue), KP_ERR_DEVICE_LOST, "lost");
    FAILS(empty_launch(queue, kp_over(1)), KP_ERR_DEVICE_LOST, "lost");
    CHECK(kp_queue_is_idle(queue));
}
