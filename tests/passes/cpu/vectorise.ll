; A loop over elements gets a vector loop in front of it, and keeps the iterations that are left over.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s
; RUN: kport-opt --passes=vectorise --vectors=never %s | FileCheck %s --check-prefix=NEVER
; RUN: kport-opt --passes=vectorise --vectors=always -O1 %s | FileCheck %s --check-prefix=NEVER

; NEVER-NOT: vector.loop
; CHECK: vectorised: 16 lanes

; The plain loop goes on where the vectors stop.
; CHECK-LABEL: @kp_simple_doubles(
; CHECK: [[WHOLE:%.+]] = and i64 %{{.+}}, -16
; CHECK: vector.loop:
; CHECK: %done = phi i64
; CHECK: %x.all = load <16 x i32>
; CHECK: %y.all = shl <16 x i32> %x.all, splat (i32 1)
; CHECK: store <16 x i32> %y.all
; CHECK: add nuw i64 %done, 16
; CHECK: vector.rest:
; CHECK-NEXT: [[START:%.+]] = phi i64
; CHECK: %i = phi i64 [ [[START]], %vector.rest ]
; CHECK: store i32 %y
define void @kp_simple_doubles(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = shl i32 %x, 1
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A loop that the author wrote out is for LLVM.
; CHECK-LABEL: @kp_simple_unmarked(
; CHECK-NOT: vector.loop
define void @kp_simple_unmarked(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !2
end:
  ret void
}

; So is any loop over elements in the general entry.
; CHECK-LABEL: @kp_general_with_many_threads(
; CHECK-NOT: vector.loop
define void @kp_general_with_many_threads(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; LLVM is to leave the vector loop as it is.
; CHECK: !"llvm.loop.unroll.disable"

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
!2 = distinct !{!2}
