; Calls, and arithmetic that has no instruction for vectors.
; RUN: kport-opt --passes=offer_vector_math,vectorise --vectors=always %s | FileCheck %s

declare i32 @helper(i32) nounwind willreturn memory(none)
declare i32 @kp_detail_atomic_add_u32(ptr, i32, i32) nounwind willreturn memory(argmem: readwrite)

; CHECK-LABEL: @kp_simple_intrinsic(
; CHECK: %y.all = call <16 x i32> @llvm.ctpop.v16i32(<16 x i32> %x.all)
define void @kp_simple_intrinsic(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = call i32 @llvm.ctpop.i32(i32 %x)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The library takes 8 floats a call.
; CHECK-LABEL: @kp_simple_math(
; CHECK-COUNT-2: call <8 x float> @_ZGVdN8v_expf(
; CHECK-NOT: @_ZGVd
; CHECK: store <16 x float>
define void @kp_simple_math(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %x.at
  %y = call float @llvm.exp.f32(float %x)
  %to.at = getelementptr inbounds float, ptr %to, i64 %i
  store float %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; It gets a harmless number in each lane that is off.
; CHECK-LABEL: @kp_simple_masked_math(
; CHECK: then.any_on:
; CHECK: select <16 x i1> %is_small.all, <16 x float> %x.all, <16 x float> splat (float 7.500000e-01)
; CHECK: @_ZGVdN8v_expf(
define void @kp_simple_masked_math(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %x.at
  %is_small = fcmp olt float %x, 9.0
  br i1 %is_small, label %then, label %join
then:
  %y = call float @llvm.exp.f32(float %x)
  store float %y, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Any other function is called for each lane in turn.
; CHECK-LABEL: @kp_simple_out_of_line(
; CHECK: each_lane:
; CHECK: call i32 @helper(
; CHECK: icmp ne i64 %{{.+}}, 16
; CHECK: each_lane.end:
; CHECK: %y.all = load <16 x i32>
define void @kp_simple_out_of_line(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = call i32 @helper(i32 %x)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; So is an atomic, for the lanes that are on.
; CHECK-LABEL: @kp_simple_atomic(
; CHECK: each_lane:
; CHECK: @llvm.cttz
; CHECK: call i32 @kp_detail_atomic_add_u32(
define void @kp_simple_atomic(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %to.at = getelementptr inbounds i32, ptr %to, i32 %x
  %old = call i32 @kp_detail_atomic_add_u32(ptr %to.at, i32 %x, i32 0)
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The fields of a result go to those who take it apart.
; CHECK-LABEL: @kp_simple_two_results(
; CHECK: each_lane:
; CHECK: @llvm.uadd.with.overflow.i32
; CHECK: each_lane.end:
; CHECK: zext <{{..}} x i1>
define void @kp_simple_two_results(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %both = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 9)
  %carry = extractvalue { i32, i1 } %both, 1
  %y = zext i1 %carry to i32
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Doubles divide integers of 32 bits exactly, and never trap.
; CHECK-LABEL: @kp_simple_divides(
; CHECK: fdiv <16 x double>
; CHECK: %y.all = fptosi <16 x double>
define void @kp_simple_divides(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = sdiv i32 1000, %x
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; For longer ones, a lane that is off divides by 1.
; CHECK-LABEL: @kp_simple_divides_longs(
; CHECK: [[BY:%.+]] = select <8 x i1> %is_set.all, <8 x i64> %x.all, <8 x i64> splat (i64 1)
; CHECK-NEXT: udiv <8 x i64> splat (i64 1000), [[BY]]
define void @kp_simple_divides_longs(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i64, ptr %from, i64 %i
  %x = load i64, ptr %x.at
  %is_set = icmp ne i64 %x, 0
  br i1 %is_set, label %then, label %join
then:
  %y = udiv i64 1000, %x
  store i64 %y, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
