; A loop over elements gets its helpers inlined, and its small arrays into registers.
; RUN: kport-opt --passes=prepare_for_vectors %s | FileCheck %s
; RUN: kport-opt --passes=prepare_for_vectors --vectors=never %s | FileCheck %s --check-prefix=NEVER

define internal i32 @tripled(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

define internal i32 @kept(i32 %x) noinline {
  ret i32 %x
}

; Only those inside the loop are inlined, and none that is `noinline`.
; CHECK-LABEL: @kp_simple_helpers(
; CHECK: call i32 @tripled(
; CHECK: loop:
; CHECK-NOT: @tripled
; CHECK: mul i32 %x, 3
; CHECK: call i32 @kept(
; NEVER: %y = call i32 @tripled(i32 %x)
define void @kp_simple_helpers(ptr %to, ptr %from, i32 %seed, i64 %n) {
entry:
  %before = call i32 @tripled(i32 %seed)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = call i32 @tripled(i32 %x)
  %z = call i32 @kept(i32 %y)
  %sum = add i32 %z, %before
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %sum, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A short loop over an array is unrolled, past the size at which LLVM would stop.
; CHECK-LABEL: @kp_simple_small_array(
; CHECK-NOT: alloca
; CHECK: mul i32 %x, 99
; CHECK-NOT: alloca
; CHECK: ret void
define void @kp_simple_small_array(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [100 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %factor = trunc i64 %k to i32
  %y = mul i32 %x, %factor
  %own.at = getelementptr inbounds i32, ptr %own, i64 %k
  store i32 %y, ptr %own.at
  %k.next = add i64 %k, 1
  %goes_on = icmp ult i64 %k.next, 100
  br i1 %goes_on, label %inner, label %after
after:
  %last.at = getelementptr inbounds i32, ptr %own, i64 99
  %last = load i32, ptr %last.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %last, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; An array that data indexes stays. Its fill becomes stores of its elements, so that its copies can be interleaved.
; CHECK-LABEL: @kp_simple_fills(
; CHECK: %own = alloca
; CHECK-NOT: @llvm.memset
; CHECK: store i32 0
; CHECK-NOT: @llvm.memset
; CHECK: ret void
define void @kp_simple_fills(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [100 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  call void @llvm.memset.p0.i64(ptr align 4 %own, i8 0, i64 400, i1 false)
  %j = zext i32 %x to i64
  %own.at = getelementptr inbounds i32, ptr %own, i64 %j
  store i32 1, ptr %own.at
  %y.at = getelementptr inbounds i32, ptr %own, i64 %i
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; An entry without such a loop stays as it is.
; CHECK-LABEL: @kp_simple_unmarked(
; CHECK: %y = call i32 @tripled(i32 %x)
define void @kp_simple_unmarked(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = call i32 @tripled(i32 %x)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !2
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
!2 = distinct !{!2}
