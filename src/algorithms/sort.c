/* A radix sort from the lowest digit up. An even number of passes ends in the caller's arrays. On a CPU a
 * small array goes through a sorting network instead, and keys without values may take the quicksort. */
#include "cpu.kp.h"
#include "gpu_sort.kp.h"
#include "host.h"
#include "sort.kp.h"

#include <kport/kernel.h>

/* A block that counts every digit ends with an atomic for each, which a short part would not repay. */
enum { PARTS_PER_UNIT = 8, LEAST_COUNTED_PART = 1 << 16 };

static void exchange(void **a, void **b) {
    void *first = *a;
    *a = *b;
    *b = first;
}

static void turn_round(sort_pass *pass) {
    exchange(&pass->to_keys, &pass->from_keys);
    exchange(&pass->to_values, &pass->from_values);
}

static kp_status run_passes(kp_queue *queue, size_t key_bytes, partition parts, sort_pass pass) {
    for (pass.shift = 0; pass.shift < 8 * (int)key_bytes; pass.shift += DIGIT_BITS, turn_round(&pass)) {
        KP_TRY((key_bytes == 4 ? count_digits_4_launch : count_digits_8_launch)(queue, block_each(parts),
                                                                                parts, pass));
        KP_TRY(kp_scan_exclusive(queue, KP_TYPE_UINT64, pass.table, pass.table, DIGITS * parts.count));
        KP_TRY((key_bytes == 4 ? scatter_4_launch : scatter_8_launch)(queue, block_each(parts), parts, pass));
    }
    return KP_OK;
}

static bool has_narrow_keys_alone(kp_type type, sort_pass pass) {
    return width_of(type) == 4 && !pass.value_bytes;
}

static kp_idx sweep_tiles(kp_type type, kp_idx n, sort_pass pass) {
    return kp_divide_up(n, has_narrow_keys_alone(type, pass) ? NARROW_SWEEP_TILE : WIDE_SWEEP_TILE);
}

/* Rows of DIGITS words: the tickets, the totals of each place, and the posts of each tile. */
static size_t sweep_bytes(kp_type type, kp_idx tiles) {
    return (1 + width_of(type) + (size_t)tiles) * DIGITS * sizeof(uint32_t);
}

static kp_status run_sweeps(kp_queue *queue, kp_type type, partition parts, sort_pass pass) {
    kp_idx tiles = sweep_tiles(type, parts.n, pass);
    uint32_t *words = (uint32_t *)pass.table;
    sweep s = {parts.n,          words, words + DIGITS,  words + (1 + width_of(type)) * DIGITS, pass.order,
               ~pass.order.flip, 0,     pass.value_bytes};
    KP_TRY(kp_memset(queue, words, 0, sweep_bytes(type, tiles)));
    KP_TRY(LAUNCH_FOR_WIDTH(count_all_digits, type, queue, block_each(parts), parts, s.totals, pass.from_keys,
                            s.order));
    kp_launch launch = kp_threads(tiles, SWEEP_THREADS);
    for (; s.place < (int)width_of(type); s.place++, turn_round(&pass))
        KP_TRY(has_narrow_keys_alone(type, pass)
                   ? sweep_narrow_keys_launch(queue, launch, s, pass.to_keys, pass.from_keys, NULL, NULL)
                   : LAUNCH_FOR_WIDTH(sweep, type, queue, launch, s, pass.to_keys, pass.from_keys,
                                      pass.to_values, pass.from_values));
    return KP_OK;
}

static kp_status sort_by_digits(kp_queue *queue, kp_type type, void *keys, size_t value_bytes, void *values,
                                kp_idx n) {
    kp_device_info info;
    KP_TRY(kp_device_get_info(kp_queue_device(queue), &info));
    bool sweeps = can_look_back(queue) && n < 1 << SWEEP_COUNT_BITS;
    kp_idx most_parts = kp_max(info.compute_units, 1) * (kp_idx)PARTS_PER_UNIT;
    partition parts = cut(n, sweeps ? kp_min(most_parts, kp_divide_up(n, LEAST_COUNTED_PART)) : most_parts);
    sort_pass pass = {
        .from_keys = keys, .from_values = values, .order = order_of(type), .value_bytes = (int)value_bytes};
    size_t table_bytes = sweeps ? sweep_bytes(type, sweep_tiles(type, n, pass))
                                : (size_t)parts.count * DIGITS * sizeof *pass.table;
    bool has_memory = (pass.table = scratch(queue, 1, table_bytes)) &&
                      (pass.to_keys = scratch(queue, n, width_of(type))) &&
                      (!values || (pass.to_values = scratch(queue, n, value_bytes)));
    kp_status status = !has_memory ? kp_last_status()
                       : sweeps    ? run_sweeps(queue, type, parts, pass)
                                   : run_passes(queue, width_of(type), parts, pass);
    kp_queue_free(queue, pass.to_values);
    kp_queue_free(queue, pass.to_keys);
    kp_queue_free(queue, pass.table);
    return status;
}

/* Up to here the network was measured to beat the radix sort. That one alone can use more workers, once it
 * has several parts. */
static kp_idx most_for_network(cpu_traits cpu, size_t key_bytes, size_t value_bytes) {
    enum { TOO_FEW_TO_SHARE = 1 << 14 };
    /* For 32-bit and for 64-bit keys. */
    static const kp_idx with_avx512[] = {1 << 15, 1 << 17}, with_avx2[] = {1 << 14, 1 << 16},
                        with_less[] = {1 << 8, 1 << 11}, narrow_alone_with_less = 1 << 12;
    const kp_idx *limits = cpu.level >= 4 ? with_avx512 : cpu.level == 3 ? with_avx2 : with_less;
    kp_idx most =
        cpu.level < 3 && key_bytes == 4 && !value_bytes ? narrow_alone_with_less : limits[key_bytes == 8];
    return kp_min(most, kp_max(most / cpu.workers, TOO_FEW_TO_SHARE));
}

static kp_status sort(kp_queue *queue, kp_type type, void *keys, size_t value_bytes, void *values, kp_idx n) {
    if (n < 2)
        return KP_OK;
    cpu_traits cpu;
    KP_TRY(find_cpu(queue, &cpu));
    size_t key_bytes = width_of(type), room = (size_t)network_room(n);
    if (!values && suits_quicksort(cpu, n * (kp_idx)key_bytes))
        return quicksort(queue, cpu, type, keys, n);
    kp_launch launch = kp_frames(1, FRAME);
    launch.shared_bytes = values ? (room + (size_t)n) * sizeof(uint64_t) : room * key_bytes;
    if (!cpu.workers || n > most_for_network(cpu, key_bytes, value_bytes) ||
        launch.shared_bytes > cpu.shared_bytes)
        return sort_by_digits(queue, type, keys, value_bytes, values, n);
    return values ? cpu_sort_pairs_launch(queue, launch, keys, (int)key_bytes, values, (int)value_bytes,
                                          (int)n, order_of(type))
                  : LAUNCH_FOR_WIDTH(cpu_sort, type, queue, launch, keys, (int)n, order_of(type));
}

kp_status kp_sort(kp_queue *queue, kp_type type, void *keys, kp_idx n) {
    kp_status status = check_arrays(__func__, queue, n, (const array[]){{"keys", keys, width_of(type)}, {0}});
    return conclude(queue, status ? status : sort(queue, type, keys, 0, NULL, n));
}

kp_status kp_sort_pairs(kp_queue *queue, kp_type key_type, void *keys, kp_type value_type, void *values,
                        kp_idx n) {
    kp_status status = check_arrays(
        __func__, queue, n,
        (const array[]){{"keys", keys, width_of(key_type)}, {"values", values, width_of(value_type)}, {0}});
    return conclude(queue, status ? status : sort(queue, key_type, keys, width_of(value_type), values, n));
}
