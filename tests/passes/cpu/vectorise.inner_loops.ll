; Loops inside the body.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; It repeats while any lane is on. A lane that leaves takes its values along.
; CHECK-LABEL: @kp_simple_until_all_are_done(
; CHECK: inner.loop:
; CHECK: %stepped.first = add i32
; CHECK: %goes_on.all = icmp ugt <{{[0-9]+}} x i32> %half.all
; CHECK: select <{{[0-9]+}} x i1>
; CHECK: icmp ne i{{[0-9]+}} %{{.+}}, 0
; CHECK: label %inner.loop, label %inner.loop.end
; CHECK: inner.loop.end:
; CHECK: store <
define void @kp_simple_until_all_are_done(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %inner ]
  %steps = phi i32 [ 0, %loop ], [ %stepped, %inner ]
  %half = lshr i32 %k, 1
  %stepped = add i32 %steps, 1
  %goes_on = icmp ugt i32 %half, 2
  br i1 %goes_on, label %inner, label %after
after:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %stepped, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; One that all lanes leave together keeps its counter a scalar, and has no mask.
; CHECK-LABEL: @kp_simple_in_step(
; CHECK-NOT: x i1>
; CHECK: inner.loop:
; CHECK: %sum.all{{.*}} = phi <
; CHECK: %k.next.first = add i64
; CHECK-NOT: x i1>
; CHECK: %done.next =
define void @kp_simple_in_step(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %sum = phi i32 [ 0, %loop ], [ %added, %inner ]
  %added = add i32 %sum, %x
  %k.next = add i64 %k, 1
  %goes_on = icmp ult i64 %k.next, %n
  br i1 %goes_on, label %inner, label %after
after:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %added, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Each way out gathers its own lanes, and runs once after the loop.
; CHECK-LABEL: @kp_simple_breaks(
; CHECK: inner.loop:
; CHECK: %found.mask{{.*}} = phi
; CHECK: label %inner.loop,
; CHECK: found.any_on:
; CHECK: @llvm.masked.store
define void @kp_simple_breaks(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %onwards ]
  %is_five = icmp eq i32 %k, 5
  br i1 %is_five, label %found, label %onwards
onwards:
  %half = lshr i32 %k, 1
  %goes_on = icmp ne i32 %half, 0
  br i1 %goes_on, label %inner, label %after
found:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  br label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
