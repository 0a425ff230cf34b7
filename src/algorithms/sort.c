/* A radix sort from the lowest digit up. An even number of passes ends in the caller's arrays. */
#include "host.h"
#include "sort.kp.h"

#include <kport/kernel.h>

enum { PARTS_PER_UNIT = 8 };

static void exchange(void **a, void **b) {
    void *first = *a;
    *a = *b;
    *b = first;
}

static kp_status run_passes(kp_queue *queue, size_t key_bytes, partition parts, sort_pass pass) {
    for (pass.shift = 0; pass.shift < 8 * (int)key_bytes; pass.shift += DIGIT_BITS) {
        KP_TRY((key_bytes == 4 ? count_digits_4_launch : count_digits_8_launch)(queue, block_each(parts),
                                                                                parts, pass));
        KP_TRY(kp_scan_exclusive(queue, KP_TYPE_UINT64, pass.table, pass.table, DIGITS * parts.count));
        KP_TRY((key_bytes == 4 ? scatter_4_launch : scatter_8_launch)(queue, block_each(parts), parts, pass));
        exchange(&pass.to_keys, &pass.from_keys);
        exchange(&pass.to_values, &pass.from_values);
    }
    return KP_OK;
}

static kp_status sort(kp_queue *queue, kp_type type, void *keys, size_t value_bytes, void *values, kp_idx n) {
    kp_device_info info;
    if (n < 2)
        return KP_OK;
    KP_TRY(kp_device_get_info(kp_queue_device(queue), &info));
    partition parts = cut(n, kp_max(info.compute_units, 1) * (kp_idx)PARTS_PER_UNIT);
    sort_pass pass = {
        .from_keys = keys, .from_values = values, .order = order_of(type), .value_bytes = (int)value_bytes};
    bool has_memory = (pass.table = scratch(queue, DIGITS * parts.count, sizeof *pass.table)) &&
                      (pass.to_keys = scratch(queue, n, width_of(type))) &&
                      (!values || (pass.to_values = scratch(queue, n, value_bytes)));
    kp_status status = has_memory ? run_passes(queue, width_of(type), parts, pass) : kp_last_status();
    kp_queue_free(queue, pass.to_values);
    kp_queue_free(queue, pass.to_keys);
    kp_queue_free(queue, pass.table);
    return kp_advise_rebuild(status);
}

kp_status kp_sort(kp_queue *queue, kp_type type, void *keys, kp_idx n) {
    KP_TRY(check_arrays(__func__, queue, n, (const array[]){{"keys", keys, width_of(type)}, {0}}));
    return sort(queue, type, keys, 0, NULL, n);
}

kp_status kp_sort_pairs(kp_queue *queue, kp_type key_type, void *keys, kp_type value_type, void *values,
                        kp_idx n) {
    KP_TRY(check_arrays(
        __func__, queue, n,
        (const array[]){{"keys", keys, width_of(key_type)}, {"values", values, width_of(value_type)}, {0}}));
    return sort(queue, key_type, keys, width_of(value_type), values, n);
}
