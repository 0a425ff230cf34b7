; Loads that steer any innermost loop leave it, ahead of LLVM's vectoriser.
; RUN: kport-opt --passes=hoist_for_llvm %s | FileCheck %s

; `for (i = 0; i < *count; i++) to[i] = 1`. Only the plain copy reads the bound anew.
; CHECK-LABEL: @bound(
; CHECK: [[BOUND:%.+]] = load i64, ptr %count
; CHECK: label %loop, label %loop.plain
; CHECK: loop:
; CHECK-NOT: load
; CHECK: icmp ult i64 %next, [[BOUND]]
; CHECK: loop.plain:
; CHECK: load i64, ptr %count
define void @bound(ptr %to, ptr %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  %n = load i64, ptr %count
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A call may write anywhere.
; CHECK-LABEL: @calls(
; CHECK-NOT: .plain
define void @calls(ptr %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  call void @unknown()
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; This loop has its vectors.
; CHECK-LABEL: @is_done(
; CHECK-NOT: .plain
; CHECK: ret void
define void @is_done(ptr %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !1
end:
  ret void
}

declare void @unknown()

!0 = distinct !{!0}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.isvectorized", i32 1}
