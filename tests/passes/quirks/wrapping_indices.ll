; RUN: kport-opt --passes=wrapping_indices %s | FileCheck %s

; CHECK: not vectorised: its indices could wrap at two widths
; CHECK-NOT: not vectorised
; CHECK-LABEL: @two_widths
; CHECK: label %end, !llvm.loop
define void @two_widths(ptr %key, i64 %length) {
entry:
  br label %loop
loop:
  %j = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %j, 3
  %at = zext i32 %low to i64
  %cell = getelementptr i8, ptr %key, i64 %at
  store i8 0, ptr %cell
  %next = add i32 %j, 1
  %done = zext i32 %next to i64
  %goes_on = icmp slt i64 %done, %length
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @one_width
; CHECK: label %end{{$}}
; CHECK: "llvm.loop.isvectorized"
define void @one_width(ptr %key, i64 %length) {
entry:
  br label %loop
loop:
  %j = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = zext i32 %j to i64
  %cell = getelementptr i8, ptr %key, i64 %at
  store i8 0, ptr %cell
  %next = add i32 %j, 1
  %done = zext i32 %next to i64
  %goes_on = icmp slt i64 %done, %length
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}
