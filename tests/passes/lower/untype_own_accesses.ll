; RUN: kport-opt --passes=untype_own_accesses --kernel=kp_named_kernel %s | FileCheck %s
; RUN: not kport-opt --passes=untype_own_accesses --kernel=inlined %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: untype_own_accesses expects find_kernel

; CHECK-LABEL: @kp_atomic_add
; CHECK-NOT: !tbaa
define void @kp_atomic_add(ptr %x, ptr %y) {
  store i32 1, ptr %x, !tbaa !0
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %y, i64 4, i1 false), !tbaa.struct !3
  ret void
}

; CHECK-LABEL: @helper
; CHECK-NEXT: !tbaa
define void @helper(ptr %x) {
  store i32 1, ptr %x, !tbaa !0
  ret void
}

; CHECK-LABEL: @kp_named_kernel
; CHECK-NEXT: !tbaa
define void @kp_named_kernel(ptr %x) {
  store i32 1, ptr %x, !tbaa !0
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i64 0, i64 4, !0}
