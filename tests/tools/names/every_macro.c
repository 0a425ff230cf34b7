/* Uses each macro of <kport/kernel.h>, in C or C++, with no name that a test could give to a macro. */
#include <kport/kernel.h>

KP_DEVICE_GLOBAL int my_total;
KP_DEVICE_CONSTANT int my_step = KP_VERSION_MAJOR + KP_VERSION_MINOR + KP_VERSION_PATCH;

static inline size_t my_bytes(const kp_workdiv *my_division, int *my_ints, float *my_reals) {
    return my_division && my_ints && my_reals ? 4 : 8;
}

static inline kp_schedule my_schedule(const kp_workdiv *my_division, int *my_ints, float *my_reals) {
    kp_schedule my_choice = {KP_SCHEDULE_STATIC, my_division && my_ints && my_reals};
    return my_choice;
}

KP_INLINE int my_sum(int my_a, int my_b) {
    return my_a + my_b;
}

KP_TRANSFORM_REDUCE(my_reduction, int, my_sum, 0, (const int *my_ints), my_i, my_ints[my_i])

KP_KERNEL KP_MAX_BLOCK(64) KP_SCHEDULE(KP_SCHEDULE_STATIC, 1) void my_rows(kp_acc my_acc, int *my_ints) {
    kp_for_elements(my_i, my_acc, 1, 9)
        my_ints[my_i] = kp_min(my_step, kp_max(my_total, KP_SINGLE_THREAD_BLOCK));
    kp_for_groups(my_g, my_acc, 9)
        kp_for_group_elements(my_e, my_acc, my_g, 9)
            kp_store_streaming(my_ints + my_e.global, 1);
    kp_for_independent_groups(my_g, my_acc)
        kp_for_independent_group_elements(my_i, my_acc)
            my_ints[my_i]++;
}

KP_KERNEL_2D KP_SHARED_BYTES_FN(my_bytes)
    KP_SCHEDULE_FN(my_schedule) void my_plane(kp_acc my_acc, int *my_ints, float *my_reals) {
    kp_for_elements_nd(my_p, my_acc, KP_AT(1), KP_VEC(9, 9)) {
        KP_FP_REASSOCIATE
        *my_reals += expf(my_reals[my_p.x]) * (float)fmod(my_ints[my_p.y], 3);
    }
    if (!kp_assert(my_acc, *my_ints))
        kp_printf(my_acc, "%d %f %s\n", *my_ints, *my_reals, "");
}

#define MY_LOOPS(my_elements, my_groups, my_of_group, my_independent, my_of_independent, ...)                \
    my_elements(__VA_ARGS__ my_i, my_acc) my_ints[my_i]++;                                                   \
    my_groups(__VA_ARGS__ my_g, my_acc) my_of_group(__VA_ARGS__ my_e, my_acc, my_g) my_ints[my_e.local]++;   \
    my_independent(__VA_ARGS__ my_g, my_acc) my_of_independent(__VA_ARGS__ my_i, my_acc) my_ints[my_i]++

KP_KERNEL_3D void my_space(kp_acc my_acc, int *my_ints) {
    MY_LOOPS(kp_for_elements_x, kp_for_groups_x, kp_for_group_elements_x, kp_for_independent_groups_x,
             kp_for_independent_group_elements_x, );
    MY_LOOPS(kp_for_elements_y, kp_for_groups_y, kp_for_group_elements_y, kp_for_independent_groups_y,
             kp_for_independent_group_elements_y, );
    MY_LOOPS(kp_for_elements_z, kp_for_groups_z, kp_for_group_elements_z, kp_for_independent_groups_z,
             kp_for_independent_group_elements_z, );
    MY_LOOPS(kp_for_elements_along, kp_for_groups_along, kp_for_group_elements_along,
             kp_for_independent_groups_along, kp_for_independent_group_elements_along, KP_Y, );
}

KP_KERNEL void my_atomics(kp_acc my_acc, int *my_ints, float *my_reals, int **my_pointer) {
    kp_atomic_add(my_acc, my_reals, 1, KP_SCOPE_BLOCK);
    kp_atomic_sub(my_acc, my_ints, kp_atomic_min(my_acc, my_ints, kp_atomic_max(my_acc, my_ints, 1)));
    kp_atomic_and(my_acc, my_ints, kp_atomic_or(my_acc, my_ints, kp_atomic_xor(my_acc, my_ints, 1)));
    kp_atomic_inc(my_acc, my_ints, kp_atomic_dec(my_acc, my_ints, 1));
    kp_atomic_cas(my_acc, my_pointer, NULL, kp_atomic_exchange(my_acc, my_pointer, my_ints));
}

KP_KERNEL KP_WARP_SIZE(8, 32, 64) void my_warps(kp_acc my_acc, int *my_ints) {
    int my_v = kp_warp_shuffle(my_acc, *my_ints, 0) + kp_warp_shuffle_xor(my_acc, *my_ints, 1);
    my_v = kp_warp_shuffle_up(my_acc, my_v, 1) + kp_warp_shuffle_down(my_acc, my_v, 1, 4);
    my_v = kp_warp_shuffle_masked(my_acc, 3, my_v, 0) + kp_warp_shuffle_xor_masked(my_acc, 3, my_v, 1);
    *my_ints =
        kp_warp_shuffle_up_masked(my_acc, 3, my_v, 1) + kp_warp_shuffle_down_masked(my_acc, 3, my_v, 1);
}

KP_KERNEL void my_blocks(kp_acc my_acc, int *my_ints, float *my_reals) {
    KP_SHARED(int, my_shared, 8);
    *my_ints = kp_block_sum(my_acc, kp_block_min(my_acc, kp_block_max(my_acc, *my_ints)));
    kp_block_scan_inclusive(my_acc, my_shared, my_ints, 8);
    kp_block_scan_exclusive(my_acc, my_ints, my_shared, 8);
    kp_block_sort(my_acc, my_reals, 8);
    kp_block_sort_pairs(my_acc, my_ints, my_reals, 8);
}

#ifdef __cplusplus
template<class MY_TYPE> KP_KERNEL void my_template(kp_acc my_acc, kp::view<MY_TYPE, 1> my_view) {
    for (kp_idx my_i : kp::uniform_elements(my_acc))
        my_view(my_i)++;
}
KP_INSTANTIATE(my_instance, my_template<int>)
#endif
