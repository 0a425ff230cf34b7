/* count.c */
#include <kport/kernel.h>

KP_KERNEL void count(kp_acc acc, kp_idx n, const float *plate, int *bands) {
    KP_SHARED(int, own, 4);
    kp_for_independent_group_elements(band, acc, 4)
        own[band] = 0;
    kp_sync_block(acc); /* cleared */
    kp_for_elements(i, acc, n)
        kp_atomic_add(acc, &own[kp_min((int)(plate[i] / 25), 3)], 1, KP_SCOPE_BLOCK);
    kp_sync_block(acc); /* counted */
    kp_for_independent_group_elements(band, acc, 4)
        kp_atomic_add(acc, &bands[band], own[band]);
}
