; RUN: kport-opt --passes=fence_ordered_updates --targets=sm_70 %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT: fence syncscope("block") seq_cst
; CHECK-NEXT: i32 1 syncscope("block") monotonic
; CHECK-NEXT: fence syncscope("block") acq_rel
; CHECK-NEXT: i32 2 monotonic
; CHECK-NEXT: i32 3 monotonic
; CHECK-NEXT: fence acq_rel
; CHECK-NEXT: ret
define void @f(ptr %p) {
  %both = atomicrmw add ptr %p, i32 1 syncscope("block") seq_cst
  %neither = atomicrmw add ptr %p, i32 2 monotonic
  %after = atomicrmw add ptr %p, i32 3 acquire
  ret void
}
