/* No thread comes to its end, but the marker that stands there must still be found.
 * RUN: kport-opt --passes=settle_kernels,drop_unused --targets=spirv -I %source/include %s | FileCheck %s
 * CHECK-NOT: call {{.*}}@kp_detail_{{meet|resume|pause}}
 */
#include <kport/kernel.h>

KP_KERNEL void serves_for_ever(kp_acc acc, int *x) {
    for (;;)
        if (x[kp_index(acc, KP_BLOCK_THREADS).x]++)
            kp_sync_block(acc);
}
