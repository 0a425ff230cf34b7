#include "numbers.h"

#include <math.h>

size_t width(kp_type type) {
    return type == KP_TYPE_INT32 || type == KP_TYPE_UINT32 || type == KP_TYPE_FLOAT ? 4 : 8;
}

bool is_real(kp_type type) {
    return type == KP_TYPE_FLOAT || type == KP_TYPE_DOUBLE;
}

uint64_t bits_at(kp_type type, const void *p, kp_idx i) {
    return width(type) == 4 ? ((const uint32_t *)p)[i] : ((const uint64_t *)p)[i];
}

uint64_t bits_of(kp_type type, double real) {
    union {
        float narrow;
        double wide;
        uint32_t narrow_bits;
        uint64_t wide_bits;
    } u = {.wide = real};
    if (type == KP_TYPE_DOUBLE)
        return u.wide_bits;
    u.narrow = (float)real;
    return u.narrow_bits;
}

static double real_of(kp_type type, uint64_t bits) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == KP_TYPE_FLOAT ? narrow : wide;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The order of kp_sort(). */
static int compare(kp_type type, uint64_t a, uint64_t b) {
    double x = real_of(type, a), y = real_of(type, b);
    if (is_real(type))
        return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : COMPARE(x, y);
    return type == KP_TYPE_INT32   ? COMPARE((int32_t)a, (int32_t)b)
           : type == KP_TYPE_INT64 ? COMPARE((int64_t)a, (int64_t)b)
                                   : COMPARE(a, b);
}

static uint64_t any_bits(void) {
    return (uint64_t)draw(0, UINT32_MAX) << 32 | (uint64_t)draw(0, UINT32_MAX);
}

/* Any bits, with many ties, and both zeros, both infinities, NaNs of both signs and the integers' ends. */
uint64_t draw_key(kp_type type) {
    uint64_t sign = UINT64_C(1) << (8 * width(type) - 1), infinity = bits_of(type, INFINITY);
    const uint64_t special[] = {0, 1, sign - 1, infinity, infinity + 1, bits_of(type, NAN)};
    kp_idx choice = draw(0, 2 * COUNT(special));
    return (size_t)choice < COUNT(special) ? special[choice] | (draw(0, 1) ? sign : 0) : any_bits();
}

/* Small whole numbers add exactly in any order. */
static uint64_t draw_addend(kp_type type) {
    return is_real(type) ? bits_of(type, (double)draw(-50, 50)) : any_bits();
}

static uint64_t add(kp_type type, uint64_t a, uint64_t b) {
    return is_real(type)      ? bits_of(type, real_of(type, a) + real_of(type, b))
           : width(type) == 4 ? (uint32_t)(a + b)
                              : a + b;
}

numbers make(kp_type type, kp_idx n, uint64_t (*draw_one)(kp_type)) {
    char *host = (char *)host_zeros((size_t)(n + 1) * width(type)) + width(type);
    for (kp_idx i = 0; draw_one && i < n; i++) {
        uint64_t bits = draw_one(type);
        memcpy(host + (size_t)i * width(type), &bits, width(type));
    }
    /* Some arrays start off the alignment that wide accesses need. */
    size_t skipped = draw(0, 3) ? 0 : width(type);
    return (numbers){type, n, host,
                     (char *)device_copy(host - skipped, (size_t)n * width(type) + skipped) + skipped};
}

const void *now(numbers x) {
    return fetch(x.on_device, (size_t)x.n * width(x.type));
}

uint64_t reduced(kp_reduction reduction, numbers x) {
    numbers result = make(x.type, 1, draw_key);
    OK(kp_reduce(queue, reduction, x.type, result.on_device, x.on_device, x.n));
    return bits_at(x.type, now(result), 0);
}

void check_extreme(kp_reduction reduction, numbers x) {
    int direction = reduction == KP_REDUCE_MIN ? -1 : 1;
    uint64_t found = reduced(reduction, x), best = bits_at(x.type, x.host, 0);
    for (kp_idx i = 1; i < x.n; i++) {
        uint64_t next = bits_at(x.type, x.host, i);
        bool is_better = compare(x.type, next, best) == direction;
        if (is_real(x.type)) {
            double a = real_of(x.type, best), b = real_of(x.type, next);
            is_better = isnan(a) || (!isnan(b) && (a == b ? copysign(1, b) == direction : is_better));
        }
        best = is_better ? next : best;
    }
    CHECK(is_real(x.type) && isnan(real_of(x.type, best)) ? isnan(real_of(x.type, found)) : found == best);
}

void check_reductions(kp_type type, kp_idx n) {
    numbers addends = make(type, n, draw_addend), keys = make(type, n, draw_key);
    uint64_t sum = 0;
    for (kp_idx i = 0; i < n; i++)
        sum = add(type, sum, bits_at(type, addends.host, i));
    EQUAL(reduced(KP_REDUCE_SUM, addends), sum);
    for (kp_reduction reduction = KP_REDUCE_MIN; n && reduction <= KP_REDUCE_MAX; reduction++) {
        check_extreme(reduction, keys);
        check_extreme(reduction, addends);
    }
}

void check_scans(kp_type type, kp_idx n) {
    numbers from = make(type, n, draw_addend), to = make(type, n, NULL);
    bool is_inclusive_first = n % 2;
    OK((is_inclusive_first ? kp_scan_inclusive : kp_scan_exclusive)(queue, type, to.on_device, from.on_device,
                                                                    n));
    OK((is_inclusive_first ? kp_scan_exclusive : kp_scan_inclusive)(queue, type, from.on_device,
                                                                    from.on_device, n));
    const void *inclusive = now(is_inclusive_first ? to : from),
               *exclusive = now(is_inclusive_first ? from : to);
    uint64_t sum = 0;
    for (kp_idx i = 0; i < n; i++) {
        EQUAL(bits_at(type, exclusive, i), sum);
        sum = add(type, sum, bits_at(type, from.host, i));
        EQUAL(bits_at(type, inclusive, i), sum);
    }
}

void check_compaction_by(kp_type type, kp_idx n, const uint8_t *keep) {
    numbers from = make(type, n, draw_key), to = make(type, n, NULL);
    kp_idx *count = HOST(kp_idx, 1), kept = 0;
    *count = -1;
    OK(kp_compact(queue, type, to.on_device, count, from.on_device, device_copy(keep, (size_t)n), n));
    const void *result = now(to);
    for (kp_idx i = 0; i < n; i++)
        if (keep[i])
            EQUAL(bits_at(type, result, kept++), bits_at(type, from.host, i));
    EQUAL(*count, kept);
    for (; kept < n; kept++)
        EQUAL(bits_at(type, result, kept), 0);
}

/* Some types keep none or all, and the rest a share. */
void check_compaction(kp_type type, kp_idx n) {
    uint8_t *keep = HOST(uint8_t, n);
    kp_idx fifths = (type + n) % 6;
    for (kp_idx i = 0; i < n; i++)
        keep[i] = draw(0, 4) < fifths ? (uint8_t)draw(1, 255) : 0;
    check_compaction_by(type, n, keep);
}

static kp_idx counted;

static uint64_t draw_index(kp_type type) {
    (void)type;
    return (uint64_t)counted++;
}

/* With indices as values, one result alone is in order, stable, and keeps each pair together. */
void check_sorts_of(numbers keys) {
    kp_type type = keys.type;
    kp_idx n = keys.n;
    counted = 0;
    numbers values = make(n % 2 ? KP_TYPE_UINT32 : KP_TYPE_INT64, n, draw_index);
    void *alone = device_copy(keys.host, (size_t)n * width(type));
    OK(kp_sort_pairs(queue, type, keys.on_device, values.type, values.on_device, n));
    OK(kp_sort(queue, type, alone, n));
    const void *sorted = now(keys), *origins = now(values);
    for (kp_idx i = 0; i < n; i++) {
        uint64_t key = bits_at(type, sorted, i), origin = bits_at(values.type, origins, i);
        CHECK(origin < (uint64_t)n && key == bits_at(type, keys.host, (kp_idx)origin));
        int order = i ? compare(type, bits_at(type, sorted, i - 1), key) : -1;
        CHECK(order < 0 || (order == 0 && bits_at(values.type, origins, i - 1) < origin));
    }
    CHECK(!memcmp(fetch(alone, (size_t)n * width(type)), sorted, (size_t)n * width(type)));
}

void check_sorts(kp_type type, kp_idx n) {
    check_sorts_of(make(type, n, draw_key));
}

void for_types(void (*check)(kp_type, kp_idx), kp_idx n, int step) {
    kp_type last = kp_device_supports(device, KP_FEATURE_DOUBLE) ? KP_TYPE_DOUBLE : KP_TYPE_FLOAT;
    for (int type = KP_TYPE_INT32 + (int)(n % step); type <= (int)last; type += step) {
        check((kp_type)type, n);
        end_buffers(true);
        if (n > 1 << 20)
            OK(kp_device_trim(device));
    }
}
