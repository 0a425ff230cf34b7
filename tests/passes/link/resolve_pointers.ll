; RUN: split-file %s %t
; RUN: kport-opt --passes=resolve_pointers --kernel=k --kernel=chooses %t/calls.ll | FileCheck %t/calls.ll
; RUN: not kport-opt --passes=resolve_pointers %t/used.ll 2>&1 | FileCheck %t/used.ll
; RUN: not kport-opt --passes=resolve_pointers --kernel=inlined %t/calls.ll 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: resolve_pointers expects kernel_function

;--- calls.ll
; CHECK: @fibers = constant ptr @kp_fiber_k
@fibers = constant ptr @kp_fiber_k

declare void @kp_fiber_k()
declare void @up()
declare void @down()

define void @apply(ptr %f) {
  %held = alloca ptr
  store ptr %f, ptr %held
  %g = load ptr, ptr %held
  call void %g()
  ret void
}

; Each way gets its own copy of the helper, and the addresses become numbers.
; CHECK-LABEL: define void @k()
; CHECK-NEXT: call void [[FIRST:@apply.[0-9.]+]](ptr inttoptr (i64 16 to ptr))
; CHECK-NEXT: call void [[SECOND:@apply.[0-9.]+]](ptr inttoptr (i64 32 to ptr))
define void @k() {
  call void @apply(ptr @up)
  call void @apply(ptr @down)
  ret void
}

; CHECK-LABEL: define void @chooses(
; CHECK: call void %f()
define void @chooses(i1 %c) {
  %f = select i1 %c, ptr @up, ptr @down
  call void %f()
  ret void
}

; The copies are not optimised.
; CHECK:      define internal void [[FIRST]](
; CHECK-NEXT: alloca
; CHECK:      call void @up()
; CHECK:      define internal void [[SECOND]](
; CHECK:      call void @down()

;--- used.ll
; CHECK: resolve_pointers expects !module.getNamedGlobal("llvm.used")
@llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"

declare void @f()
