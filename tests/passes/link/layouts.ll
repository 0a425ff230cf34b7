; RUN: split-file %s %t
; RUN: not kport-opt --passes=refuse_other_layouts --targets=cuda %t/empty.ll 2>&1 | FileCheck %s --check-prefix=UNNOTED
; UNNOTED: refuse_other_layouts expects u->program->layouts
; RUN: not kport-opt --passes=forget_source,note_layouts %t/empty.ll 2>&1 | FileCheck %s --check-prefix=NOTE
; NOTE: note_layouts expects is_as_written
; RUN: not kport-opt --passes=note_layouts,forget_source,refuse_other_layouts --targets=cuda %t/empty.ll 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: refuse_other_layouts expects is_as_written

; RUN: not kport-opt --passes=refuse_other_layouts --targets=gfx90a %t/k.c -DPLACE=given 2>&1 | FileCheck %s
; CHECK: k.c:12:{{.*}} lays this struct out otherwise than the host

; What a kernel keeps to itself may be laid out in any way.
; RUN: kport-opt --passes=refuse_other_layouts --targets=gfx90a %t/k.c -DPLACE='&own'

;--- empty.ll
;--- k.c
#include <kport/kernel.h>

struct record {
    char first;
#ifdef __AMDGCN__
    char more[8];
#endif
    int last;
};

static void set(struct record *r) {
    r->last = 1;
}

KP_KERNEL void k(kp_acc acc, void *given) {
    struct record own;
    set(PLACE);
}
