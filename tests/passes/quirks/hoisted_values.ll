; RUN: kport-opt --passes=hoisted_values --targets=gfx90a %s | FileCheck %s

; Narrowing costs nothing, and a sum does.
; CHECK: %[[HELD:.*]] = freeze i32 %low
; CHECK: phi i32 [ %[[HELD]], %else ]
; CHECK: phi i32 [ %sum, %else ]
define i32 @f(i1 %way, i64 %wide, i32 %x) {
entry:
  br i1 %way, label %join, label %else
else:
  %low = trunc i64 %wide to i32
  %sum = add i32 %x, 1
  br label %join
join:
  %one = phi i32 [ %low, %else ], [ 0, %entry ]
  %other = phi i32 [ %sum, %else ], [ 0, %entry ]
  ret i32 %one
}
