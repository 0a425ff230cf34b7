; RUN: split-file %s %t
; RUN: kport-opt --passes=route_printf -x c++ %t/calls.ll | FileCheck %t/calls.ll
; RUN: not kport-opt --passes=route_printf -x c++ %t/mangled.ll 2>&1 | FileCheck %t/mangled.ll

;--- calls.ll
; The float is not widened, and the result is the number of values.
; CHECK-LABEL: define i32 @prints
; CHECK-NEXT: [[VALUES:%.*]] = alloca [9 x i64]
; CHECK-NOT:  fpext
; CHECK:      call void @kp_detail_set_printed(ptr [[VALUES]], i32 0, i32 [[#INTEGER:]], i64 %{{.*}}, ptr %format)
; CHECK-NEXT: sext i32 %n
; CHECK-NEXT: call void @kp_detail_set_printed(ptr [[VALUES]], i32 1, i32 [[#INTEGER]], i64 %{{.*}}, ptr null)
; CHECK-NEXT: bitcast float %x to i32
; CHECK:      call void @kp_detail_set_printed(ptr [[VALUES]], i32 2,
; CHECK-NEXT: [[ACC:%.*]] = call ptr @kp_detail_current()
; CHECK-NEXT: call void @kp_detail_print_set(ptr [[ACC]], ptr [[VALUES]], i32 3)
; CHECK-NEXT: ret i32 2
define i32 @prints(ptr %format, i32 %n, float %x) {
  %wide = fpext float %x to double
  %result = call i32 (ptr, ...) @printf(ptr %format, i32 %n, double %wide)
  ret i32 %result
}

; CHECK-LABEL: define void @cannot_print
; CHECK-NEXT: @printf(
define void @cannot_print(ptr %format, x86_fp80 %x) {
  call i32 (ptr, ...) @printf(ptr %format, x86_fp80 %x)
  ret void
}

declare i32 @printf(ptr, ...)

;--- mangled.ll
; CHECK: route_printf expects has_plain_names
declare ptr @_Z17kp_detail_currentv()
