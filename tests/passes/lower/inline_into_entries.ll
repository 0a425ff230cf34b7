; RUN: kport-opt --passes=plan_inlining,inline_into_entries --kernel=k %s \
; RUN:   | FileCheck %s --implicit-check-not='@k(' --implicit-check-not=unused --implicit-check-not=alloca
; RUN: kport-opt --passes=plan_inlining,inline_into_entries --kernel=k -O0 %s | FileCheck %s --check-prefix=DEBUG
; DEBUG: alloca
; RUN: not kport-opt --passes=inline_into_entries --kernel=k %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: inline_into_entries expects is_planned

; CHECK: @table = internal constant
@table = constant i32 1
@unused_table = constant i32 1

; CHECK: define void @kp_general_k(
; CHECK-NEXT: call void @plain(ptr @table, i32 %n)
define void @kp_general_k(i32 %n) {
  call void @k(i32 %n)
  ret void
}

define void @k(i32 %n) {
  %held = alloca i32
  store i32 %n, ptr %held
  %again = load i32, ptr %held
  call void @plain(ptr @table, i32 %again)
  ret void
}

; CHECK: define internal void @plain(
define void @plain(ptr %x, i32 %n) {
  ret void
}

define void @unused() {
  ret void
}

; A later pass adds its calls.
; CHECK: define void @kp_detail_guard_index(
define void @kp_detail_guard_index() {
  ret void
}
