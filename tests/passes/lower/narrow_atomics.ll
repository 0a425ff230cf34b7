; RUN: split-file %s %t
; RUN: kport-opt --passes=narrow_atomics %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=narrow_atomics %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
@kp_detail_shared_bins = global [8 x i32] undef, section "kp_shared"
@total = global i32 0

; CHECK: (ptr %bin, i32 5, i32 0)
; CHECK: (ptr %dynamic, i32 5, i32 0)
; CHECK: (ptr @total, i32 5, i32 1)
; CHECK: (ptr %either, i32 5, i32 1)
define void @k(i64 %i, i1 %c, ptr %x) {
  %bin = getelementptr i32, ptr @kp_detail_shared_bins, i64 %i
  %dynamic = call ptr @kp_detail_dynamic_shared()
  %either = select i1 %c, ptr %bin, ptr %x
  call i32 @kp_detail_atomic_add_int(ptr %bin, i32 5, i32 1)
  call i32 @kp_detail_atomic_add_int(ptr %dynamic, i32 5, i32 2)
  call i32 @kp_detail_atomic_add_int(ptr @total, i32 5, i32 1)
  call i32 @kp_detail_atomic_add_int(ptr %either, i32 5, i32 1)
  ret void
}

declare i32 @kp_detail_atomic_add_int(ptr, i32, i32)
declare ptr @kp_detail_dynamic_shared()

;--- address.ll
; CHECK: narrow_atomics expects are_pointers_resolved
@table = constant ptr @kp_detail_atomic_add_int

declare i32 @kp_detail_atomic_add_int(ptr, i32, i32)
