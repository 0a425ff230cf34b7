; An atomic stays one call between the two passes.
; RUN: split-file %s %t
; RUN: kport-opt '--passes=hold_atomics,cgscc(inline)' %t/good.ll | FileCheck %s --check-prefix=HELD
; RUN: kport-opt --passes=hold_atomics,release_atomics %t/good.ll | FileCheck %s --check-prefix=INLINED
; RUN: kport-opt '--passes=hold_atomics,cgscc(inline)' -O0 %t/good.ll | FileCheck %s --check-prefix=INLINED
; RUN: not kport-opt --passes=hold_atomics %t/bad.ll 2>&1 | FileCheck %s --check-prefix=BAD

;--- good.ll
; HELD: Function Attrs: noinline memory(argmem: readwrite)
; HELD-NEXT: @kp_detail_atomic_add_u32(
define internal i32 @kp_detail_atomic_add_u32(ptr %p, i32 %v) alwaysinline {
  %old = atomicrmw add ptr %p, i32 %v monotonic
  ret i32 %old
}

define internal void @kp_detail_other() alwaysinline {
  ret void
}

; HELD-LABEL: @k(
; HELD-NEXT: call i32 @kp_detail_atomic_add_u32(
; HELD-NEXT: ret void
; INLINED-LABEL: @k(
; INLINED-NEXT: atomicrmw add ptr %p, i32 1
define void @k(ptr %p) {
  call i32 @kp_detail_atomic_add_u32(ptr %p, i32 1)
  call void @kp_detail_other()
  ret void
}

;--- bad.ll
; BAD: hold_atomics expects {{.*}}LLVMPointerTypeKind
declare i32 @kp_detail_atomic_add_u32(i32, ptr)
