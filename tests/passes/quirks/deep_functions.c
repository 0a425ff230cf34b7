/* DEFINE: %{cut} = kport-opt -I %source/include --targets=gfx90a %s
 *
 * A piece gets a shared array's address, and stays external until the optimiser is done.
 * RUN: %{cut} --passes=cut_into_pieces -DDEEP | FileCheck %s
 * CHECK: define {{(dso_local |hidden |protected )?}}{{[a-z0-9]+}} @kp_piece({{.*}}ptr addrspace(3)
 *
 * RUN: %{cut} --passes=hide_pieces -DDEEP | FileCheck %s --check-prefix=HIDDEN
 * HIDDEN: define internal {{.*}} @kp_piece
 *
 * RUN: %{cut} --passes=cut_into_pieces | FileCheck %s --check-prefix=WHOLE
 * RUN: %{cut} --passes=cut_into_pieces -DDEEP --targets=x86-64 -O0 | FileCheck %s --check-prefix=WHOLE
 * WHOLE-NOT: kp_piece
 */
#include <kport/kernel.h>

#define TIMES_4(text) text text text text
#ifdef DEEP
#define MANY(text) TIMES_4(TIMES_4(TIMES_4(text text text)))
#else
#define MANY(text) TIMES_4(TIMES_4(TIMES_4(text text)))
#endif

KP_KERNEL void k(kp_acc acc, int *x) {
    KP_SHARED(int, cells, 8);
    MANY(if (!x[*x]) return; *x += cells[*x]++;)
}
