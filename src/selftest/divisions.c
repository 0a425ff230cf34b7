/* Limits, helpers, marks and schedules. */
#include "basics.kp.h"
#include "harness.h"
#include "loops.kp.h"

#include <stdio.h>

static const char *number_text(kp_idx number) {
    char *text = host_zeros(32);
    snprintf(text, 32, "%ld", number);
    return text;
}

CASE(senseless_extents_are_refused_with_the_value) {
    const kp_idx big = (kp_idx)1 << 32;
    FAILS(places_3d_launch(queue, kp_over_nd(KP_VEC(big, big, 2)), NULL), KP_ERR_LIMIT, "4294967296",
          "overflows");
    FAILS(places_3d_launch(queue, kp_frames_nd(KP_VEC(big, big, 2), KP_VEC(1)), NULL), KP_ERR_LIMIT,
          "4294967296");
    FAILS(empty_launch(queue, kp_over(-7)), KP_ERR_INVALID, "-7");
    FAILS(empty_launch(queue, kp_threads(1, -2)), KP_ERR_INVALID, "-2");
    FAILS(empty_launch(queue, kp_frames(-3, 1)), KP_ERR_INVALID, "-3");
    FAILS(empty_launch(queue, kp_over_nd(KP_VEC(4, 2))), KP_ERR_INVALID, "rank 1", "KP_KERNEL_2D");
    FAILS(places_2d_launch(queue, kp_threads_nd(KP_VEC(1), KP_VEC(1, 1, 2)), NULL), KP_ERR_INVALID, "rank 2");
    OK(kp_queue_wait(queue));
}

CASE(launches_past_a_limit_are_refused_with_both_numbers) {
    kp_kernel_attrs attrs = attrs_of(kernel_of(empty_kernel));
    OK(empty_launch(queue, kp_threads(2, attrs.max_block_threads)));
    FAILS(empty_launch(queue, kp_threads(1, attrs.max_block_threads + 1)), KP_ERR_LIMIT,
          number_text(attrs.max_block_threads), number_text(attrs.max_block_threads + 1));
    kp_launch launch = kp_threads(1, 1);
    launch.shared_bytes = attrs.max_dynamic_shared_bytes + 1;
    FAILS(empty_launch(queue, launch), KP_ERR_LIMIT, number_text((kp_idx)launch.shared_bytes),
          number_text((kp_idx)launch.shared_bytes - 1));
}

CASE(kp_over_takes_what_an_exact_grid_cannot) {
    kp_kernel *kernel = kernel_of(number_box_kernel);
    if (backend_is("hip"))
        FAILS(empty_launch(queue, kp_threads(4194304, 1024)), KP_ERR_LIMIT, "4294967296", "4294967295");
    if (backend_is("cuda"))
        FAILS(number_box_launch(queue, kp_threads_nd(KP_VEC(1, 65536), KP_VEC(1)), KP_VEC(0), NULL),
              KP_ERR_LIMIT, "65536", "65535");
    const kp_vec extents[] = {KP_VEC((kp_idx)4194304 * 1024), KP_VEC((kp_idx)1 << 62),
                              KP_VEC(1, (kp_idx)1 << 40), KP_VEC(1 << 20, 1 << 20, 1 << 20)};
    for (size_t i = 0; i < COUNT(extents); i++)
        OK(kp_workdiv_check(kernel, division_of(kernel, kp_over_nd(extents[i]))));
    kp_vec tall = KP_VEC(1, 1, 65536 * 64 + 1);
    int *out = ZEROS(int, 2);
    OK(number_box_launch(queue, kp_over_nd(tall), KP_VEC(1, 1, 2), out));
    EQUAL(FETCH(out, 2)[1], 1000001);
}

CASE(an_empty_launch_succeeds_and_writes_nothing) {
    int *out = ZEROS(int, 1);
    OK(add_launch(queue, kp_over(0), 1, 1, out));
    OK(add_launch(queue, kp_frames(0, 5), 1, 1, out));
    OK(add_launch(queue, kp_threads(5, 0), 1, 1, out));
    OK(number_box_launch(queue, kp_over_nd(KP_VEC(4, 0, 3)), KP_VEC(1), out));
    EQUAL(*FETCH(out, 1), 0);
}

CASE(a_frame_is_threads_or_one_threads_elements) {
    kp_kernel *kernel = kernel_of(add_kernel);
    kp_workdiv small = division_of(kernel, kp_frames(3, 64)),
               large = division_of(kernel, kp_frames(3, 3 << 12));
    bool has_one_thread = is_cpu_backend() && !is_checked();
    EQUAL(small.threads.x, has_one_thread ? 1 : 64);
    CHECK(small.blocks.x == 3 && small.threads.x * small.elems.x == 64);
    CHECK(large.blocks.x == 3 && large.threads.x * large.elems.x == 3 << 12);
    if (has_one_thread || info.warp_size == 1)
        return;
    EQUAL(large.threads.x % info.warp_size, 0);
    FAILS(empty_launch(queue, kp_frames(1, 1031)), KP_ERR_LIMIT, "1031");
}

CASE(a_kernels_own_limit_holds) {
    kp_kernel *kernel = kernel_of(at_most_512_kernel);
    EQUAL(attrs_of(kernel).max_block_elems, 512);
    int *sizes = ZEROS(int, 100000);
    OK(at_most_512_launch(queue, kp_over(100000), 100000, sizes));
    int size = FETCH(sizes, 100000)[99999];
    CHECK(size > 0 && size <= 512);
    kp_workdiv div;
    OK(kp_workdiv_fit(kernel, KP_VEC(100000), KP_VEC(1), false, KP_BLOCK_UNRESTRICTED, &div));
    CHECK(div.threads.x <= 512);
    OK(at_most_512_launch(queue, kp_frames(1, 512), 1, sizes));
    FAILS(at_most_512_launch(queue, kp_threads(1, 513), 1, sizes), KP_ERR_LIMIT, "513", "512");
    FAILS(at_most_512_launch(queue, kp_frames(1, 513), 1, sizes), KP_ERR_LIMIT, "513", "512");
}

static void check_fit(const kp_kernel *kernel, kp_vec extent, kp_vec elems) {
    for (int options = 0; options < 6; options++) {
        bool must_divide = options % 2;
        kp_block_shape shape = (kp_block_shape)(options / 2);
        kp_workdiv div;
        OK(kp_workdiv_fit(kernel, extent, elems, must_divide, shape, &div));
        OK(kp_workdiv_check(kernel, div));
        kp_vec covered = kp_workdiv_extent(div, KP_GRID_ELEMS),
               block = kp_workdiv_extent(div, KP_BLOCK_ELEMS);
        CHECK(covered.x >= extent.x && covered.y >= extent.y && covered.z >= extent.z);
        CHECK(covered.x - block.x < extent.x && covered.y - block.y < extent.y &&
              covered.z - block.z < extent.z);
        CHECK(!must_divide || volume(covered) == volume(extent));
        CHECK(div.elems.x <= elems.x && div.elems.y <= elems.y && div.elems.z <= elems.z);
        CHECK(shape != KP_BLOCK_EQUAL || (div.threads.x == div.threads.y &&
                                          (attrs_of(kernel).rank == 2 || div.threads.x == div.threads.z)));
    }
}

CASE(a_fitted_division_is_valid_and_covers) {
    kp_kernel *flat = kernel_of(places_2d_kernel), *solid = kernel_of(places_3d_kernel);
    check_fit(flat, KP_VEC(300, 600), KP_VEC(1));
    check_fit(flat, KP_VEC(10007, 7919), KP_VEC(4, 2));
    check_fit(solid, KP_VEC(101, 103, 107), KP_VEC(1));
    for (int round = 0; round < 100; round++) {
        kp_idx x = draw(1, 5000), y = draw(1, 500), z = draw(1, 50), run = draw(1, 9);
        check_fit(solid, KP_VEC(x, y, z), KP_VEC(run, run / 4 + 1));
    }
    kp_workdiv div;
    OK(kp_workdiv_fit(flat, KP_VEC(300, 600), KP_VEC(1), false, KP_BLOCK_CLOSE_TO_EQUAL, &div));
    CHECK(div.threads.x <= 2 * div.threads.y && div.threads.y <= 2 * div.threads.x &&
          2 * volume(div.threads) > attrs_of(flat).max_block_threads);
}

CASE(host_functions_size_a_launch_unless_it_says) {
    int *out = ZEROS(int, 3);
    OK(sized_by_host_launch(queue, kp_frames(3, 64), 127, out));
    EQUAL(FETCH(out, 3)[2], 127);
    kp_launch launch = kp_frames(3, 64);
    launch.shared_bytes = 4000;
    OK(sized_by_host_launch(queue, launch, 999, out));
    EQUAL(FETCH(out, 3)[2], 999);
    launch = kp_frames(0, 64);
    FAILS(sized_by_host_launch(queue, launch, -1, out), KP_ERR_INVALID, "chunk -1");
    launch.schedule = (kp_schedule){KP_SCHEDULE_STATIC, 1};
    OK(sized_by_host_launch(queue, launch, -1, out));
    FAILS(sized_by_host_launch(queue, kp_exact((kp_workdiv){KP_VEC(1), KP_VEC(1), KP_VEC(1 << 20)}), 0, out),
          KP_ERR_LIMIT, "8388608 bytes");
}

CASE(each_schedule_runs_each_block_once_and_a_chunk_in_order) {
    enum { BLOCKS = 1000 };
    for (int option = 0; option < 12; option++) {
        kp_launch launch = kp_frames(BLOCKS, 1);
        launch.schedule = (kp_schedule){(kp_schedule_kind)(option / 2), option % 2 * 7};
        int *turns = ZEROS(int, BLOCKS), *seen = HOST(int, BLOCKS);
        OK(take_turns_launch(queue, launch, ZEROS(int, 1), turns));
        turns = FETCH(turns, BLOCKS);
        for (int block = 0; block < BLOCKS; block++)
            CHECK(turns[block] < BLOCKS && !seen[turns[block]]++);
        /* The kernel's mark is static in chunks of 3, so a worker's next chunk is a whole round further on.
         */
        int chunk = option % 2 ? 7 : option ? 0 : 3, round = chunk * info.compute_units;
        for (int block = 1; is_cpu_backend() && chunk && option < 6 && block < BLOCKS; block++) {
            CHECK(block % chunk == 0 || turns[block] > turns[block - 1]);
            CHECK(option >= 4 || block < round || turns[block] > turns[block - round]);
        }
    }
}
