; RUN: kport-opt --passes=peel_strides --targets=spirv %s | FileCheck %s
; CHECK-COUNT-2: store i64
; CHECK-NOT: store i64

; Neither a general entry, nor one whose threads meet, nor a loop of the source's own.
; RUN: sed s/kp_simple_/kp_general_/ %s >%t.general.ll
; RUN: sed s/_Z13get_global_idj/_Z12get_local_idj/ %s >%t.meeting.ll
; RUN: sed s/unroll.disable/mustprogress/ %s >%t.own.ll
; RUN: kport-opt --passes=peel_strides --targets=spirv %t.general.ll | FileCheck %s --check-prefix=ALONE
; RUN: kport-opt --passes=peel_strides --targets=spirv %t.meeting.ll | FileCheck %s --check-prefix=ALONE
; RUN: kport-opt --passes=peel_strides --targets=spirv %t.own.ll | FileCheck %s --check-prefix=ALONE
; ALONE: store i64
; ALONE-NOT: store i64

declare i64 @_Z13get_global_idj(i32)

define void @kp_simple_k(ptr %x, i64 %n, i64 %stride) {
start:
  %first = call i64 @_Z13get_global_idj(i32 0)
  br label %loop

loop:
  %i = phi i64 [ %first, %start ], [ %next, %loop ]
  store i64 %i, ptr %x
  %next = add i64 %i, %stride
  %goes_on = icmp slt i64 %next, %n
  br i1 %goes_on, label %loop, label %end, !llvm.loop !0

end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
