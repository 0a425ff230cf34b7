; RUN: split-file %s %t
; RUN: kport-opt --passes=mark_failures -x c++ %t/marks.ll | FileCheck %t/marks.ll
; RUN: kport-opt --passes=mark_failures,report_failures -x c++ %t/reports.ll \
; RUN:   | FileCheck %t/reports.ll --implicit-check-not='call void @kp_detail_offer' --implicit-check-not='call void @kp_detail_fail'
; RUN: kport-opt --passes=read_facts,report_failures --kernel=k %t/dead.ll | FileCheck %t/dead.ll
; RUN: not kport-opt --passes=report_failures %t/current.ll 2>&1 | FileCheck %t/current.ll
; RUN: not kport-opt --passes=report_failures %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- marks.ll
@text = private constant [6 x i8] c"n > 0\00"

; CHECK:      call void @kp_detail_fail() [[ASSERTION:#[0-9]+]]
; CHECK-NEXT: call void @kp_detail_fail() [[ABORT:#[0-9]+]]
; CHECK-NEXT: call void @kp_detail_fail() [[THROW:#[0-9]+]]
; CHECK-NEXT: call void @exit_of_mine()
; CHECK: [[ASSERTION]] = {{.*}} "kport-reason"="n > 0"
; CHECK: [[ABORT]] = {{.*}} "kport-reason"="no abort()"
; CHECK: [[THROW]] = {{.*}} "kport-reason"="no std::out_of_range"
define void @f() {
  call void @__assert_fail(ptr @text, ptr null, i32 1, ptr null)
  call void @abort()
  call void @_ZSt24__throw_out_of_range_fmtPKcz(ptr null)
  call void @exit_of_mine()
  ret void
}

declare void @__assert_fail(ptr, ptr, i32, ptr)
declare void @abort()
declare void @_ZSt24__throw_out_of_range_fmtPKcz(ptr)
declare void @exit_of_mine()

;--- reports.ll
; CHECK: [[TEXTS:@[0-9]+]] = {{.*}} c"?\00no abort()\00\00"

; CHECK-LABEL: define void @never_fails()
define void @never_fails() {
  ret void
}

; CHECK-LABEL: define void @kp_general_k
; CHECK:      store i64 0, ptr [[SLOT:%.*]],
; CHECK-NEXT: call void @k(ptr [[SLOT]])
; CHECK-NEXT: [[FAILURE:%.*]] = load i64, ptr [[SLOT]]
; CHECK:      call void @kp_detail_report_failure(ptr %acc, ptr [[TEXTS]], i64 [[FAILURE]])
define void @kp_general_k(ptr %acc) {
  call void @kp_detail_offer(ptr %acc)
  call void @k()
  ret void
}

; The number is the offset of the reason.
; CHECK-LABEL: define i32 @helper(ptr %0)
; CHECK-NEXT: store i64 2, ptr %0
; CHECK-NEXT: ret i32 0
define i32 @helper() {
  call void @abort()
  unreachable
}

; CHECK-LABEL: define void @k(ptr %0)
; CHECK:      call i32 @helper(ptr %0)
; CHECK:      br i1 %{{.*}}, label %[[FAILED:.*]], label %[[FINE:.*]]
; CHECK:      [[FAILED]]:
; CHECK-NEXT:   ret void
; CHECK:      [[FINE]]:
; CHECK-NEXT:   call void @never_fails()
define void @k() {
  call i32 @helper()
  call void @never_fails()
  ret void
}

declare void @abort()
declare void @kp_detail_offer(ptr)
declare void @kp_detail_report_failure(ptr, ptr, i64)

;--- dead.ll
; What nothing defines is left only in code that never runs. It gets a body that fails, or zeros.
; CHECK: @stream = internal global i32 0
; CHECK: c"?\00no call of complain\00\00"
; CHECK: define internal void @complain(ptr %0)
@stream = external global i32

define void @k() {
  load i32, ptr @stream
  call void @complain()
  ret void
}

declare !dbg !1 void @complain()

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DISubprogram(name: "complain", type: !DISubroutineType(types: !{}), spFlags: 0)

;--- current.ll
; CHECK: report_failures expects !current || current->use_empty()
define void @k() {
  call ptr @kp_detail_current()
  ret void
}

declare ptr @kp_detail_current()

;--- address.ll
; CHECK: report_failures expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
