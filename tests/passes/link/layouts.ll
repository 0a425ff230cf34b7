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

; The host joins these bit-fields into one word, and takes no step to it. Another struct on the line changes nothing.
; RUN: kport-opt --passes=refuse_other_layouts --targets=cuda %t/bits.cpp -DOUTER=pair2
; RUN: kport-opt --passes=refuse_other_layouts --targets=cuda %t/bits.cpp -DOUTER='box<2>'
; RUN: not kport-opt --passes=refuse_other_layouts --targets=cuda %t/bits.cpp -DOUTER='box<2>' -DPADDED 2>&1 | FileCheck %s --check-prefix=BITS
; BITS: bits.cpp:{{.*}} lays this struct out otherwise than the host

; A masked member is no bit-field, and a namesake with the host's size does not hide it.
; RUN: not kport-opt --passes=refuse_other_layouts --targets=cuda %t/masked.cpp 2>&1 | FileCheck %s --check-prefix=MASKED
; MASKED: masked.cpp:{{.*}} lays this struct out otherwise than the host

;--- empty.ll
;--- masked.cpp
#include <kport/kernel.h>

template <int N> struct box {
#ifdef __NVPTX__
    int first[N];
#else
    int first;
#endif
    int last;
};

KP_KERNEL void k(kp_acc acc, box<1> *same, box<3> *other) {
    same->last = other->last & 1;
}
;--- bits.cpp
#include <kport/kernel.h>

template <int> struct box;

#define FIELDS short a : 13, b : 11; signed char c : 4; unsigned char d;
struct pair1 { FIELDS };
struct pair2 { pair1 inner; long more; };

template <> struct box<1> {
#if defined PADDED && defined __NVPTX__
    int padding;
#endif
#ifdef PADDED
    int first;
#endif
    FIELDS
};
template <> struct box<2> { box<1> inner; long more; };

KP_KERNEL void k(kp_acc acc, OUTER *given, int i) {
    given[i].inner.c ^= 1;
}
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
