/* kp_workdiv_fit. */
#include "workdiv.h"

enum { MOST_DIVISORS_TRIED = 1 << 16 };

typedef struct fitter {
    const kp_kernel *kernel;
    kp_vec needed; /* threads in the grid */
    kp_idx budget; /* threads in a block */
    bool must_divide;
} fitter;

static kp_idx divisor_within(kp_idx n, kp_idx most) {
    if (n % most)
        most = kp_least(most, MOST_DIVISORS_TRIED);
    while (n % most)
        most--;
    return most;
}

static bool allows(const fitter *f, int axis, kp_idx threads) {
    kp_idx needed = kp_at(f->needed, axis);
    return threads <= kp_at(f->kernel->device->info.max_threads, axis) &&
           (!f->must_divide || needed % threads == 0) &&
           kp_parts(needed, threads) <= kp_most_blocks(f->kernel, axis, threads);
}

/* Takes an axis to its next allowed size, if the block has room for that. */
static bool grow(const fitter *f, kp_vec *threads, int axis) {
    kp_idx *size = kp_along(threads, axis);
    kp_idx most = kp_least(kp_at(f->needed, axis), f->budget / (kp_product(*threads) / *size));
    for (kp_idx next = *size + 1; next <= most; next++)
        if (allows(f, axis, next)) {
            *size = next;
            return true;
        }
    return false;
}

static kp_vec equal_block(const fitter *f, int rank) {
    kp_vec best = KP_VEC(1);
    bool has_best = false;
    for (kp_idx size = 1;; size++) {
        kp_vec block = KP_VEC(size, rank > 1 ? size : 1, rank > 2 ? size : 1);
        if (kp_product(block) > f->budget)
            return best;
        bool is_allowed = true, has_idle_threads = false;
        for (int axis = 0; axis < rank; axis++) {
            is_allowed &= allows(f, axis, size);
            has_idle_threads |= size > kp_at(f->needed, axis);
        }
        if (is_allowed && !(has_best && has_idle_threads)) {
            best = block;
            has_best = true;
        }
    }
}

static kp_vec grown_block(const fitter *f, int rank, bool smallest_first) {
    kp_vec block = KP_VEC(1);
    /* First what the limit on blocks demands. */
    for (int axis = 0; axis < rank; axis++)
        if (!allows(f, axis, 1))
            grow(f, &block, axis);
    for (bool is_full[3] = {false, rank < 2, rank < 3};;) {
        int next = -1;
        for (int axis = 0; axis < 3; axis++)
            if (!is_full[axis] && (next < 0 || (smallest_first && kp_at(block, axis) < kp_at(block, next))))
                next = axis;
        if (next < 0)
            return block;
        is_full[next] = !grow(f, &block, next);
    }
}

kp_status kp_workdiv_fit(const kp_kernel *kernel, kp_vec extent, kp_vec elems, bool must_divide,
                         kp_block_shape shape, kp_workdiv *out_workdiv) {
    KP_NEED(kernel);
    KP_NEED(out_workdiv);
    KP_TRY(kp_check_extent(kernel, extent, "extent"));
    KP_TRY(kp_check_extent(kernel, elems, "elements"));
    if (kp_has_zero(elems) || (unsigned)shape > KP_BLOCK_EQUAL)
        return kp_fail(KP_ERR_INVALID,
                       "kp_workdiv_fit: needs elements of 1 or more, not " KP_VEC_FORMAT
                       ", and a kp_block_shape, here %d",
                       KP_VEC_PARTS(elems), (int)shape);
    kp_workdiv div = {extent, KP_VEC(1), elems};
    if (kp_has_zero(extent)) {
        *out_workdiv = div;
        return KP_OK;
    }
    fitter f = {kernel, extent, kernel->attrs.max_block_threads, must_divide};
    for (int axis = 0; axis < 3; axis++) {
        kp_idx n = kp_at(extent, axis), *run = kp_along(&div.elems, axis);
        *run = must_divide ? divisor_within(n, kp_least(*run, n)) : *run;
        *kp_along(&f.needed, axis) = kp_parts(n, *run);
    }
    if (kernel->attrs.max_block_elems)
        f.budget = kp_least(f.budget, kernel->attrs.max_block_elems / kp_product(div.elems));
    div.threads = shape == KP_BLOCK_EQUAL
                      ? equal_block(&f, kernel->attrs.rank)
                      : grown_block(&f, kernel->attrs.rank, shape == KP_BLOCK_CLOSE_TO_EQUAL);
    for (int axis = 0; axis < 3; axis++)
        *kp_along(&div.blocks, axis) = kp_parts(kp_at(f.needed, axis), kp_at(div.threads, axis));
    KP_TRY(kp_check_division(kernel, &div));
    *out_workdiv = div;
    return KP_OK;
}
