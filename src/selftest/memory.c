/* Allocation, copies and fills. */
#include "basics.kp.h"
#include "harness.h"

#include <stdio.h>

static unsigned char *noise(size_t size) {
    unsigned char *bytes = host_zeros(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)draw(0, 255);
    return bytes;
}

static bool has_kind(kp_mem_kind kind) {
    void *p = kp_alloc(device, kind, 1);
    CHECK(p || (kind != KP_MEM_DEVICE && kp_last_status() == KP_ERR_UNSUPPORTED));
    CHECK(kind != KP_MEM_MANAGED || !p == !kp_device_supports(device, KP_FEATURE_MANAGED));
    OK(kp_free(device, p));
    return p;
}

CASE(each_kind_of_memory_is_aligned_known_and_usable) {
    for (int way = 0; way < 6; way++) {
        kp_mem_kind kind = (kp_mem_kind)(way / 2);
        if (!has_kind(kind))
            continue;
        int *p = way % 2 ? kp_queue_alloc(queue, kind, 1000) : kp_alloc(device, kind, 1000);
        CHECK(p && (uintptr_t)p % 256 == 0);
        kp_pointer_info about;
        OK(kp_pointer_query(p + 249, &about));
        CHECK(about.base == p && about.bytes == 1000 && about.kind == kind && about.device == device);
        if (kind == KP_MEM_DEVICE)
            OK(kp_fill(queue, p + 7, &(int){30}, sizeof(int), sizeof(int)));
        else
            p[7] = 30;
        OK(add_launch(queue, kp_over(1), 1, 12, p + 7));
        EQUAL(*FETCH(p + 7, 1), 42);
        CHECK(kind == KP_MEM_DEVICE || p[7] == 42);
        OK(way % 2 ? kp_queue_free(queue, p) : kp_free(device, p));
        FAILS(kp_pointer_query(p, &about), KP_ERR_NOT_FOUND, "");
    }
}

CASE(finding_a_pointer_sets_no_error) {
    char *p = kp_queue_alloc(queue, KP_MEM_DEVICE, 1000), local = 0;
    kp_pointer_info about;
    OK(kp_set_last_error(KP_OK, NULL));
    CHECK(kp_pointer_find(p + 999, &about) && about.base == p && about.bytes == 1000);
    OK(kp_queue_free(queue, p));
    CHECK(!kp_pointer_find(p, &about) && !kp_pointer_find(&local, &about));
    OK(kp_last_status());
}

CASE(bad_frees_and_sizes_are_refused) {
    char *p = kp_alloc(device, KP_MEM_DEVICE, 64), local;
    FAILS(kp_free(device, p + 1), KP_ERR_INVALID, "");
    FAILS(kp_free(device, &local), KP_ERR_INVALID, "");
    FAILS(kp_queue_free(queue, p + 8), KP_ERR_INVALID, "");
    OK(kp_free(device, p));
    FAILS(kp_free(device, p), KP_ERR_INVALID, "");
    OK(kp_free(device, NULL));
    FAILS(kp_alloc(device, KP_MEM_DEVICE, (size_t)1 << 50) ? KP_OK : kp_last_status(), KP_ERR_NOMEM,
          "1125899906842624");
    FAILS(kp_queue_alloc(queue, KP_MEM_DEVICE, SIZE_MAX) ? KP_OK : kp_last_status(), KP_ERR_NOMEM,
          "negative");
    FAILS(kp_alloc(device, (kp_mem_kind)(info.index + 3), 1) ? KP_OK : kp_last_status(), KP_ERR_INVALID,
          "KP_MEM_DEVICE");
}

CASE(empty_memory_work_succeeds_and_keeps_order) {
    size_t pitch;
    char *none = kp_alloc(device, KP_MEM_DEVICE, 0),
         *flat = kp_alloc_pitched(device, KP_MEM_DEVICE, 4, 0, &pitch);
    char *cached = kp_queue_alloc(queue, KP_MEM_DEVICE, 0), *x = ZEROS(char, 64),
         *ones = memset(HOST(char, 64), 1, 64);
    CHECK(none && flat && cached && none != flat);
    kp_event *event;
    OK(kp_event_create(device, &event));
    hold(queue);
    OK(kp_copy(queue, none, ones, 0));
    OK(kp_memset(queue, x, 1, 0));
    OK(kp_copy_3d(queue, x, 4, 16, ones, 4, 16, 4, 0, 3));
    OK(kp_fill_3d(queue, x, 4, 16, ones, 1, 4, 0, 3));
    OK(kp_event_record(event, queue));
    CHECK(!kp_event_is_done(event));
    open_gates();
    OK(kp_event_wait(event));
    kp_event_release(event);
    CHECK(!memcmp(FETCH(x, 64), HOST(char, 64), 64));
    OK(kp_free(device, none));
    OK(kp_free(device, flat));
    OK(kp_queue_free(queue, cached));
}

CASE(a_free_waits_for_every_queue) {
    enum { N = 1 << 20 };
    kp_queue *other;
    OK(kp_queue_create(device, KP_QUEUE_ASYNC, &other));
    int *p = kp_alloc(device, KP_MEM_DEVICE, N * sizeof *p), *last = HOST(int, 1);
    hold(other);
    OK(kp_memset(other, p, 0, N * sizeof *p));
    OK(add_launch(other, kp_over(N), N, 8, p));
    OK(kp_copy(other, last, p + N - 1, sizeof *p));
    OK(kp_free(device, p));
    int *next = kp_alloc(device, KP_MEM_DEVICE, N * sizeof *p);
    CHECK(next && next != p);
    OK(kp_free(device, next));
    open_gates();
    OK(kp_queue_wait(other));
    EQUAL(*last, 8);
    kp_queue_release(other);
}

CASE(the_cache_gives_only_what_is_safe) {
    ONLY_IF(has_kind(KP_MEM_PINNED), "the device has no pinned memory");
    ONLY_IF(!is_checked(), "under KPORT_CHECK nothing is cached");
    kp_queue *other;
    OK(kp_queue_create(device, KP_QUEUE_ASYNC, &other));
    OK(kp_device_trim(device));
    hold(queue);
    void *plain = kp_queue_alloc(queue, KP_MEM_DEVICE, 5000),
         *pinned = kp_queue_alloc(queue, KP_MEM_PINNED, 5000);
    OK(kp_queue_free(queue, plain));
    OK(kp_queue_free(queue, pinned));
    void *again[] = {kp_queue_alloc(other, KP_MEM_DEVICE, 5000), kp_queue_alloc(queue, KP_MEM_PINNED, 5000),
                     kp_queue_alloc(queue, KP_MEM_DEVICE, 4900), NULL};
    CHECK(again[0] != plain && again[1] != pinned && again[2] == plain);
    open_gates();
    OK(kp_queue_wait(queue));
    again[3] = kp_queue_alloc(other, KP_MEM_PINNED, 5000);
    CHECK(again[3] == pinned);
    for (size_t i = 0; i < COUNT(again); i++)
        OK(kp_free(device, again[i]));
    kp_queue_release(other);
}

CASE(copies_go_in_every_direction) {
    const size_t sizes[] = {1, 4099, (3 << 20) + 5};
    for (const size_t *size = sizes; size < sizes + COUNT(sizes); size++) {
        unsigned char *from = noise(*size), *staged = host_zeros(*size), *a = device_zeros(*size + 1),
                      *b = device_zeros(*size);
        OK(kp_copy(queue, staged, from, *size));
        OK(kp_copy(queue, a + 1, staged, *size));
        OK(kp_copy(queue, b, a + 1, *size));
        CHECK(!memcmp(fetch(b, *size), from, *size));
    }
}

static void copy_through(kp_device *other) {
    enum { SIZE = 100000 };
    unsigned char *from = noise(SIZE), *here = device_copy(from, SIZE), *back = device_zeros(SIZE);
    unsigned char *there = kp_alloc(other, KP_MEM_DEVICE, 2 * (size_t)SIZE);
    CHECK(there);
    OK(kp_copy(queue, there, here, SIZE));
    OK(kp_memset(queue, there + 10, 7, 20));
    OK(kp_copy(queue, there + SIZE, there, SIZE));
    OK(kp_copy_2d(queue, back, 1000, there + SIZE, 1000, 1000, SIZE / 1000));
    memset(from + 10, 7, 20);
    CHECK(!memcmp(fetch(back, SIZE), from, SIZE));
    if (other != device)
        FAILS(kp_free(device, there), KP_ERR_INVALID, "");
    OK(kp_free(other, there));
}

CASE(copies_cross_devices_and_backends) {
    char neighbour[64];
    snprintf(neighbour, sizeof neighbour, "%s:%d", info.backend, !info.index);
    const char *const selectors[] = {neighbour, "pthreads", "auto"};
    for (size_t i = 0; i < COUNT(selectors); i++) {
        kp_device *other = NULL;
        if (kp_device_open(selectors[i], &other) == KP_OK)
            copy_through(other);
        kp_device_release(other);
    }
}

CASE(overlap_and_overruns_are_refused) {
    char *p = kp_alloc(device, KP_MEM_DEVICE, 100), *host = HOST(char, 200);
    FAILS(kp_copy(queue, p, p + 9, 10), KP_ERR_INVALID, "overlap");
    FAILS(kp_copy(queue, p + 1, host, 100), KP_ERR_INVALID, "100");
    FAILS(kp_copy(queue, host, p, 101), KP_ERR_INVALID, "101");
    FAILS(kp_memset(queue, p + 99, 0, 2), KP_ERR_INVALID, "100");
    FAILS(kp_copy_2d(queue, p, 50, host, 10, 10, 3), KP_ERR_INVALID, "100");
    FAILS(kp_copy_2d(queue, p, 5, host, 10, 10, 3), KP_ERR_INVALID, "pitch");
    FAILS(kp_copy(queue, NULL, host, 1), KP_ERR_INVALID, "NULL");
    FAILS(kp_fill(queue, p, host, 3, 10), KP_ERR_INVALID, "whole number");
    OK(kp_copy_2d(queue, p, 20, p + 10, 20, 10, 5));
    OK(kp_queue_wait(queue));
    OK(kp_free(device, p));
}

CASE(boxes_are_copied_and_filled_as_by_loops) {
    enum { SIZE = 40000 };
    unsigned char *source = noise(SIZE), *model = host_zeros(SIZE), *on_device = device_copy(source, SIZE),
                  *target = device_zeros(SIZE);
    for (int round = 0; round < 60; round++) {
        size_t period = (size_t)draw(1, round % 4 ? 8 : 128), row = period * (size_t)draw(1, 5),
               rows = (size_t)draw(1, 6), slices = (size_t)draw(1, 4);
        size_t pitch = row + (size_t)draw(0, 9), slice = pitch * rows + (size_t)draw(0, 9),
               at = (size_t)draw(0, 999);
        size_t from_pitch = row + (size_t)draw(0, 3), from_slice = from_pitch * rows;
        bool fills = round % 2;
        if (fills && slices == 1)
            OK(kp_fill_2d(queue, target + at, pitch, source + round, period, row, rows));
        else if (fills)
            OK(kp_fill_3d(queue, target + at, pitch, slice, source + round, period, row, rows, slices));
        else
            OK(kp_copy_3d(queue, target + at, pitch, slice, round % 3 ? on_device : source, from_pitch,
                          from_slice, row, rows, slices));
        for (size_t i = 0; i < row * rows * slices; i++) {
            size_t x = i % row, y = i / row % rows, z = i / row / rows;
            model[at + z * slice + y * pitch + x] =
                source[fills ? (size_t)round + x % period : z * from_slice + y * from_pitch + x];
        }
        CHECK(!memcmp(fetch(target, SIZE), model, SIZE));
    }
}

/* A CPU writes a head, whole steps and a tail, and shares the largest out in pieces. */
CASE(patterns_keep_their_phase_at_any_address_and_size) {
    enum { MARGIN = 64 };
    static const size_t periods[] = {2, 3, 4, 7, 8, 12, 16, 40, 127, 128},
                        sizes[] = {100, 700, 70000, 1 << 20};
    for (size_t round = 0; round < COUNT(periods) * COUNT(sizes); round++) {
        size_t period = periods[round % COUNT(periods)], at = (size_t)draw(1, MARGIN);
        size_t bytes = period * (sizes[round / COUNT(periods)] / period + (size_t)draw(1, 9));
        size_t size = at + bytes + MARGIN;
        unsigned char *pattern = noise(period), *model = host_zeros(size), *target = device_zeros(size);
        OK(kp_fill(queue, target + at, pattern, period, bytes));
        for (size_t i = 0; i < bytes; i += period)
            memcpy(model + at + i, pattern, period);
        CHECK(!memcmp(fetch(target, size), model, size));
        end_buffers(true);
    }
}

CASE(pitched_rows_are_aligned) {
    size_t pitch = 0;
    unsigned char *p = kp_alloc_pitched(device, KP_MEM_DEVICE, 300, 5, &pitch), *from = noise(1500),
                  *back = host_zeros(1500);
    CHECK(p && pitch >= 300 && pitch % 256 == 0);
    OK(kp_copy_2d(queue, p, pitch, from, 300, 300, 5));
    OK(kp_copy_2d(queue, back, 300, p, pitch, 300, 5));
    OK(kp_free(device, p));
    OK(kp_queue_wait(queue));
    CHECK(!memcmp(back, from, 1500));
}
