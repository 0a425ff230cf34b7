#ifndef KP_WORKDIV_H
#define KP_WORKDIV_H

#include "core/module/module.h"

#include <inttypes.h>

enum { KP_FORM_OVER = 1, KP_FORM_FRAMES = 2, KP_FORM_EXACT = 3 };

#define KP_MAX_EXTENT ((kp_idx)1 << 62)

static inline kp_idx *kp_along(kp_vec *v, int axis) {
    return axis == KP_X ? &v->x : axis == KP_Y ? &v->y : &v->z;
}

static inline kp_idx kp_at(kp_vec v, int axis) {
    return *kp_along(&v, axis);
}

static inline kp_idx kp_least(kp_idx a, kp_idx b) {
    return a < b ? a : b;
}

/* For n >= 1. */
static inline kp_idx kp_parts(kp_idx n, kp_idx size) {
    return (n - 1) / size + 1;
}

static inline bool kp_has_zero(kp_vec v) {
    return !v.x || !v.y || !v.z;
}

/* For extents that were checked. */
static inline kp_idx kp_product(kp_vec v) {
    return v.x * v.y * v.z;
}

static inline bool kp_workdiv_is_empty(const kp_workdiv *div) {
    return kp_has_zero(div->blocks) || kp_has_zero(div->threads) || kp_has_zero(div->elems);
}

/* workdiv.c */
/* Refuses what is negative, and unless it is empty, what is beyond the kernel's rank or KP_MAX_EXTENT. */
kp_status kp_check_extent(const kp_kernel *kernel, kp_vec extent, const char *what);
kp_status kp_check_division(const kp_kernel *kernel, const kp_workdiv *div);
kp_idx kp_most_blocks(const kp_kernel *kernel, int axis, kp_idx threads);
bool kp_simple_entry_takes(const kp_kernel *kernel, const kp_workdiv *div);

/* divide.c */
kp_status kp_divide_over(const kp_kernel *kernel, kp_vec extent, kp_workdiv *out_div);
kp_status kp_divide_frames(const kp_kernel *kernel, kp_vec blocks, kp_vec elements, kp_workdiv *out_div);

/* launch.c: checks a launch, and fills in all but the arguments. An empty launch gets no entry. */
kp_status kp_prepare(const kp_kernel *kernel, const kp_launch *launch, kp_dispatch *out_dispatch);

#endif
