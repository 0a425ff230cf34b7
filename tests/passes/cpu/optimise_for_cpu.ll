; LLVM's vectoriser takes a straight loop, once its array is read ahead of it.
; RUN: kport-opt --passes=aim_at_cpu,optimise_for_cpu %s | FileCheck %s
; RUN: kport-opt --passes=aim_at_cpu,optimise_for_cpu --vectors=never %s | FileCheck %s --check-prefix=NEVER
; RUN: kport-opt --passes=aim_at_cpu,optimise_for_cpu -O1 %s | FileCheck %s --check-prefix=NEVER
; RUN: not kport-opt --passes=optimise_for_cpu %s 2>&1 | FileCheck %s --check-prefix=BAD

; NEVER-NOT: x i32>
; BAD: optimise_for_cpu expects u->machine

; It takes one vector a step, so that the addresses stay in order.
; CHECK-LABEL: @k(
; CHECK: vector.body:
; CHECK: store <8 x i32>
; CHECK-NOT: store
; CHECK: label %vector.body
define void @k(ptr %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %low = trunc i64 %i to i32
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %low, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0}
