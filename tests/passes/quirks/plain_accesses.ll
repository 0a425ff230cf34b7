; RUN: kport-opt --passes=keep_atomic_accesses --targets=spirv %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT: load atomic volatile
; CHECK-NEXT: fence acq_rel
; CHECK-NEXT: store i32
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: store atomic volatile
; CHECK-NEXT: ret
define void @f(ptr %p) {
  %value = load atomic i32, ptr %p acquire, align 4
  store i32 0, ptr %p
  store atomic i32 %value, ptr %p seq_cst, align 4
  ret void
}
