; RUN: kport-opt --passes=expose_joins_for_amd --targets=gfx90a %s | FileCheck %s

; Each way out gets a block, and the way back none.
; CHECK: br i1 %is_done, label %[[SECOND:latch.end_crit_edge]], label %loop
; CHECK: phi i32 [ 1, %loop.end_crit_edge ], [ 2, %[[SECOND]] ]
define i32 @f(i1 %leaves, i1 %is_done) {
start:
  br label %loop

loop:
  br i1 %leaves, label %end, label %latch

latch:
  br i1 %is_done, label %end, label %loop

end:
  %way = phi i32 [ 1, %loop ], [ 2, %latch ]
  ret i32 %way
}
