/* Runs each kernel of faults.c and its twin under KPORT_CHECK. */
#include "blob/blob.h"
#include "testing.h"
#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What x, and the pointers in the view, point to. */
typedef enum memory { LIVE, HOST, FREED, QUEUE_FREED, ABSENT, FOREIGN } memory;

typedef struct fault {
    const char *kernel, *texts[3];
    memory memory;
} fault;

static kp_device *device;
static kp_queue *queue;
static kp_module *faulty, *fixed, *plain;
static char *source;

__attribute__((constructor)) static void open_all(void) {
    char error[KP_BLOB_ERROR_BYTES];
    size_t size;
    if (kp_read_file(SOURCE, (void **)&source, &size, error) || kp_device_open(NULL, &device) ||
        kp_queue_create(device, KP_QUEUE_ASYNC, &queue) ||
        kp_module_load_file(device, BLOBS "/faulty.kpb", &faulty) ||
        kp_module_load_file(device, BLOBS "/fixed.kpb", &fixed) ||
        kp_module_load_file(device, BLOBS "/plain.kpb", &plain))
        exit(fprintf(stderr, "%s\n", kp_last_error()) != 0);
}

static float *floats(kp_device *owner) {
    float *p = kp_alloc(owner, KP_MEM_DEVICE, N * sizeof *p);
    assert_int_equal(kp_memset(queue, p, 0, N * sizeof *p), KP_OK);
    return p;
}

static kp_status enqueue(kp_module *module, const char *name, kp_launch launch, float *x, float *y, view v) {
    kp_kernel *kernel;
    assert_int_equal(kp_module_kernel(module, name, &kernel), KP_OK);
    kp_status status =
        kp_enqueue_kernel(queue, kernel, &launch, 3, (const void *[]){(void *)&x, (void *)&y, &v},
                          (size_t[]){sizeof x, sizeof y, sizeof v});
    kp_kernel_release(kernel);
    return status;
}

/* Returns the wait's status. What is not freed before the launch is freed before the wait, which is right. */
static kp_status run(kp_module *module, const char *name, kp_launch launch, memory kind) {
    static float on_host[N];
    kp_device *owner = device;
    if (kind == FOREIGN)
        assert_int_equal(
            kp_device_open(strcmp(kp_device_backend(device), "omp") ? "omp" : "pthreads", &owner), KP_OK);
    float *own = floats(owner), *y = floats(device),
          *x = kind == HOST     ? on_host
               : kind == ABSENT ? NULL
                                : own;
    float **table = (float **)kp_alloc(device, KP_MEM_PINNED, sizeof *table);
    *table = x;
    if (kind == FREED || kind == QUEUE_FREED) {
        assert_int_equal(kind == FREED ? kp_free(device, own) : kp_queue_free(queue, own), KP_OK);
        own = kp_queue_alloc(queue, KP_MEM_DEVICE, N * sizeof *own);
    }
    bool is_direct = !strstr(name, "column") && !strstr(name, "stored");
    enqueue(module, name, launch, is_direct ? x : y, y,
            (view){N, {{y}, {strstr(name, "stored") ? y : x}}, table});
    kp_free(device, y);
    kp_free(device, (void *)table);
    kp_status status = kp_queue_wait(queue);
    assert_int_equal(kp_free(owner, own), KP_OK);
    return status;
}

static kp_launch usual_launch(void) {
    kp_launch launch = kp_frames(16, THREADS);
    launch.shared_bytes = THREADS * sizeof(float);
    return launch;
}

/* 0 if there is no such mark. */
static int marked_line(const char *before, const char *name) {
    char mark[128];
    snprintf(mark, sizeof mark, "/* %s%s */", before, name);
    const char *found = strstr(source, mark);
    int line = found != NULL;
    for (const char *c = source; found && c < found; c++)
        line += *c == '\n';
    return line;
}

static void expect_place(const char *name) {
    char text[128];
    snprintf(text, sizeof text, "kernel '%s'", name);
    assert_has(kp_last_error(), text);
    snprintf(text, sizeof text, "faults.c:%d", marked_line("", name));
    const char *first = strstr(kp_last_error(), "faults.c:");
    if (!first || strtol(first + strlen("faults.c:"), NULL, 10) != marked_line("", name))
        fail_msg("%s is not the place of: %s", text, kp_last_error());
    snprintf(text, sizeof text, "faults.c:%d", marked_line("other ", name));
    if (marked_line("other ", name))
        assert_has(kp_last_error(), text);
}

static void try_faults(const fault *faults) {
    for (const fault *f = faults; f->kernel; f++) {
        assert_ok(run(fixed, f->kernel, usual_launch(), LIVE));
        if (run(faulty, f->kernel, usual_launch(), f->memory) != KP_ERR_KERNEL)
            fail_msg("nothing was found in %s", f->kernel);
        expect_place(f->kernel);
        assert_has(kp_last_error(), ": block {");
        for (int i = 0; i < 3 && f->texts[i]; i++)
            assert_has(kp_last_error(), f->texts[i]);
    }
}

#define FAULTS(...) try_faults((const fault[]){__VA_ARGS__, {NULL, {NULL}, LIVE}})

TEST(accesses_outside_an_allocation) {
    FAULTS({"writes_one_too_far",
            {"block {15, 0, 0}, thread {40, 0, 0} writes 4 bytes out of bounds, at offset 4000 of allocation",
             "4000 bytes of device memory", "argument 'y'"},
            LIVE},
           {"reads_before_the_start",
            {"block {0, 0, 0}, thread {0, 0, 0} reads", "offset -4 ", "argument 'x'"},
            LIVE},
           {"forgets_the_overshoot", {"offset 4000 "}, LIVE},
           {"strays_into_another_allocation", {"out of bounds", "argument 'x'"}, LIVE},
           {"overruns_through_a_struct", {"thread {52, 0, 0}", "called from"}, LIVE},
           {"copies_too_much", {"writes 4000 bytes out of bounds, at offset 4 "}, LIVE},
           {"counts_outside", {"an atomic", "offset 4000 "}, LIVE},
           {"walks_off_the_end", {"offset 4000 "}, LIVE},
           {"reads_misaligned", {"misaligned", "offset 2 ", "multiple of 4"}, LIVE});
}

TEST(accesses_outside_an_array) {
    FAULTS({"overruns_a_shared_array", {"thread {63, 0, 0}", "shared array 'first' (252 bytes)"}, LIVE},
           {"underruns_shared_in_a_helper", {"offset -4 of the shared array 'second'"}, LIVE},
           {"overruns_dynamic_shared", {"thread {32, 0, 0}", "dynamic shared memory (256 bytes"}, LIVE},
           {"overruns_a_local_array", {"offset 32 of the variable 'hits' (32 bytes)"}, LIVE},
           {"overruns_a_table", {"offset 12 of the variable 'weights'"}, LIVE},
           {"overruns_a_device_variable", {"offset 64 of the variable 'bins'"}, LIVE});
}

TEST(uses_after_free) {
    FAULTS({"reads_x", {"allocation", "argument 'x'", "use after free"}, FREED},
           {"writes_a_column", {"argument 'v.columns[1].data'", "use after free"}, QUEUE_FREED},
           {"follows_a_stored_pointer", {"use after free"}, FREED});
}

TEST(pointers_that_a_gpu_cannot_follow) {
    FAULTS({"reads_x", {"host memory", "argument 'x'"}, HOST},
           {"writes_a_column", {"host memory", "argument 'v.columns[1].data'"}, HOST},
           {"follows_a_stored_pointer", {"host memory"}, HOST}, {"reads_x", {"NULL pointer"}, ABSENT},
           {"reads_x", {"belongs to"}, FOREIGN});
}

TEST(races_on_shared_memory) {
    FAULTS({"reads_before_the_barrier", {"race", "'tile'"}, LIVE},
           {"reuses_a_tile_too_soon", {"race", "thread {1, 0, 0}", "thread {0, 0, 0} writes"}, LIVE},
           {"adds_without_an_atomic", {"race", "'count'"}, LIVE},
           {"clears_while_others_add", {"race", "'total'"}, LIVE},
           {"shares_a_byte", {"race", "'flags'", "called from"}, LIVE},
           {"trusts_the_warp", {"race", "'sums'"}, LIVE},
           {"hands_over_without_a_fence", {"race", "'parts'"}, LIVE});
}

TEST(shared_memory_that_was_never_written) {
    FAULTS({"never_clears_its_bins", {"never written", "'own'"}, LIVE},
           {"reads_a_halo_that_nobody_wrote", {"never written", "thread {63, 0, 0}", "offset 256 "}, LIVE},
           {"trusts_the_block_before", {"never written", "block {1, 0, 0}"}, LIVE});
}

TEST(barriers_and_warp_operations_that_some_miss) {
    FAULTS({"returns_before_the_sum",
            {"block {15, 0, 0}", "barrier that thread {40, 0, 0} does not reach: it has returned"},
            LIVE},
           {"waits_in_two_branches", {"barrier that thread {1, 0, 0} does not reach: it waits at"}, LIVE},
           {"sums_in_an_uneven_loop", {"barrier that thread {36, 0, 0}"}, LIVE},
           {"shuffles_in_half_a_warp", {"warp operation that thread {16, 0, 0}"}, LIVE},
           {"votes_in_two_branches", {"warp operation that thread {1, 0, 0}"}, LIVE},
           {"names_a_lane_that_stays_away",
            {"warp operation that thread {16, 0, 0}", "every lane of its mask"},
            LIVE},
           {"leaves_itself_out_of_its_mask", {"is not in its own mask, 0x2"}, LIVE},
           {"gives_two_masks", {"with the same mask"}, LIVE},
           {"hands_over_past_its_mask", {"is in a race"}, LIVE});
}

TEST(what_only_a_cpu_allows) {
    FAULTS(
        {"copies_a_misaligned_struct", {"reads 16 misaligned bytes at offset 4 ", "multiple of 16"}, LIVE},
        {"misaligns_in_a_local", {"writes 16 misaligned bytes at offset 4 of the variable 'own'"}, LIVE},
        {"lends_a_local", {"thread {0, 0, 0} reads a pointer to a local variable of thread {1, 0, 0}"}, LIVE},
        {"lends_a_local_in_a_struct", {"local variable of thread {1, 0, 0}"}, LIVE},
        {"counts_at_block_scope", {"block {1, 0, 0}, thread {0, 0, 0}", "KP_SCOPE_DEVICE"}, LIVE},
        {"runs_into_the_next_row", {"thread {7, 0, 0} uses index 8 ", "8 elements"}, LIVE},
        {"runs_into_the_next_member", {"thread {3, 0, 0} uses index 3 "}, LIVE});
}

static void expect_limit(kp_module *module, const char *name, kp_launch wrong, kp_launch right,
                         const char *limit) {
    assert_ok(run(fixed, name, right, LIVE));
    assert_int_equal(run(module, name, wrong, LIVE), KP_ERR_LIMIT);
    expect_place(name);
    assert_has(kp_last_error(), limit);
    assert_has(kp_last_error(), "CUDA and HIP");
}

TEST(launches_past_a_gpus_limits) {
    kp_launch one = kp_threads(1, 1), greedy = one, modest = one;
    greedy.shared_bytes = 1 + (modest.shared_bytes = 65536);
    for (int has_checks = 0; has_checks < 2; has_checks++) {
        kp_module *module = has_checks ? faulty : plain;
        expect_limit(module, "has_too_much_static_shared", one, one, "49152");
        expect_limit(module, "takes_any_shape", greedy, modest, "65536");
        expect_limit(module, "takes_any_shape", kp_threads_nd(KP_VEC(1, 65536), KP_VEC(1)),
                     kp_over_nd(KP_VEC(1, 65536)), "65535");
        expect_limit(module, "takes_any_shape", kp_threads_nd(KP_VEC(1), KP_VEC(1, 1, 65)),
                     kp_threads_nd(KP_VEC(1), KP_VEC(65)), "is 64");
        expect_limit(module, "takes_any_shape", kp_frames(1, 1031), kp_frames(1, 2048), "1031");
    }
    expect_limit(faulty, "has_too_much_stack", one, one, "131072");
}

TEST(odd_and_correct_code_passes) {
    assert_ok(run(faulty, "is_odd_and_correct", usual_launch(), LIVE));
}

TEST(without_a_checked_image_arguments_are_still_checked) {
    assert_ok(run(plain, "reads_x", usual_launch(), LIVE));
    assert_int_equal(run(plain, "reads_x", usual_launch(), HOST), KP_ERR_KERNEL);
    assert_has(kp_last_error(), "the launch passes host memory");
    assert_int_equal(run(plain, "writes_a_column", usual_launch(), FREED), KP_ERR_KERNEL);
    assert_has(kp_last_error(), "argument 'v.columns[1].data'), which was freed");
    assert_ok(run(plain, "has_a_small_array_and_a_barrier", usual_launch(), LIVE));
}

TEST(a_faulty_write_never_happens) {
    float *x = floats(device), *y = floats(device), first = 1;
    assert_int_equal(enqueue(faulty, "strays_into_another_allocation", kp_over(N), x, y, (view){0}), KP_OK);
    assert_int_equal(kp_copy(queue, &first, y, sizeof first), KP_OK);
    assert_int_equal(kp_queue_wait(queue), KP_ERR_KERNEL);
    assert_true(first == 0);
    kp_free(device, x);
    kp_free(device, y);
}

TEST(open_shapes_are_a_gpus) {
    kp_kernel *kernel;
    kp_workdiv div;
    assert_int_equal(kp_module_kernel(fixed, "reads_x", &kernel), KP_OK);
    kp_launch launch = kp_over(N);
    assert_int_equal(kp_launch_resolve(kernel, &launch, &div), KP_OK);
    assert_true(div.blocks.x == 4 && div.threads.x == 256 && div.elems.x == 1);
    kp_kernel_release(kernel);
}

RUN_TESTS(T(accesses_outside_an_allocation), T(accesses_outside_an_array), T(uses_after_free),
          T(pointers_that_a_gpu_cannot_follow), T(races_on_shared_memory),
          T(shared_memory_that_was_never_written), T(barriers_and_warp_operations_that_some_miss),
          T(what_only_a_cpu_allows), T(launches_past_a_gpus_limits), T(odd_and_correct_code_passes),
          T(without_a_checked_image_arguments_are_still_checked), T(a_faulty_write_never_happens),
          T(open_shapes_are_a_gpus))
