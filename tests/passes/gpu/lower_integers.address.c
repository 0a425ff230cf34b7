/* The low bits of an address are a constant expression until lower_memory_types, so it must come first.
 * RUN: kport-opt --passes=mask_truncations --targets=spirv -I %source/include %s | FileCheck %s
 * CHECK: ptrtoint ptr {{.*}} to i64
 */
#include <kport/kernel.h>

KP_KERNEL void k(kp_acc acc, int *x) {
    KP_SHARED(int, cells, 4);
    *x = (int)(unsigned _BitInt(24))(uintptr_t)cells;
}
