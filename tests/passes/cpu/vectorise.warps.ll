; A warp is one vector, also where no vectors are wanted.
; RUN: kport-opt --passes=vectorise --vectors=never %s | FileCheck %s --implicit-check-not="call {{.*}}@kp_detail_lanes"

declare i64 @kp_detail_lanes_ballot(i1) convergent
declare i32 @kp_detail_lanes_shuffle32(i32, i32, i32) convergent
declare void @kp_detail_lanes_sync() convergent

; A vote reads the lanes that are on, and is the same for all.
; CHECK-LABEL: @kp_split_votes(
; CHECK: [[ON:%.+]] = select <8 x i1> %{{.+}}, <8 x i1> %is_odd.all, <8 x i1> zeroinitializer
; CHECK-NEXT: [[BITS:%.+]] = bitcast <8 x i1> [[ON]] to i8
; CHECK-NEXT: %votes.first = zext i8 [[BITS]] to i64
define void @kp_split_votes(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  %votes = call i64 @kp_detail_lanes_ballot(i1 %is_odd)
  store i64 %votes, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A lane that reads from one that is off gets the last argument.
; CHECK-LABEL: @kp_split_shuffles(
; CHECK: extractelement <8 x i32> %x.all
; CHECK: %y.all = select <8 x i1> %{{.+}}, <8 x i32> %{{.+}}, <8 x i32> splat (i32 -7)
define void @kp_split_shuffles(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y = call i32 @kp_detail_lanes_shuffle32(i32 %x, i32 %x, i32 -7)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Lanes are in step anyway.
; CHECK-LABEL: @kp_split_meets(
; CHECK: vector.loop:
define void @kp_split_meets(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  call void @kp_detail_lanes_sync()
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"kport.threads", i32 0}
!2 = !{!"kport.warps", i32 8}
