; Where lanes go different ways.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; A block is skipped if no lane is on. Since a masked store is slow, it has a copy for when all are.
; CHECK-LABEL: @kp_simple_stores_if(
; CHECK: then.all_on:
; CHECK: store <16 x i32> %x.all
; CHECK: then.all_on.not:
; CHECK: br i1 %{{.+}}, label %then.any_on,
; CHECK: then.any_on:
; CHECK: @llvm.masked.store{{.*}}<16 x i32> %x.all
define void @kp_simple_stores_if(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A branch that all lanes take alike needs no mask.
; CHECK-LABEL: @kp_simple_same_for_all(
; CHECK: br i1 %flag, label %then.taken,
; CHECK: then.taken:
; CHECK: store <16 x i32> %x.all
; CHECK-NOT: x i1>
; CHECK: vector.rest:
define void @kp_simple_same_for_all(ptr noalias %to, ptr noalias %from, i1 %flag, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br i1 %flag, label %then, label %join
then:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Where ways join, each lane keeps its own value. A short block without effects is not worth a test.
; CHECK-LABEL: @kp_simple_blends(
; CHECK-NOT: any_on
; CHECK: %y.all = mul <16 x i32>
; CHECK: [[BLEND:%.+]] = select <16 x i1> %is_odd.all, <16 x i32> %y.all, <16 x i32> %x.all
; CHECK: store <16 x i32> [[BLEND]]
define void @kp_simple_blends(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %y = mul i32 %x, 3
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ %x, %loop ]
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %z, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; An inner mask is within the outer one. It is a select, since a lane that is off may hold poison.
; CHECK-LABEL: @kp_simple_nested(
; CHECK: then.any_on:
; CHECK: %is_large.all = icmp ugt
; CHECK: select <16 x i1> %is_odd.all, <16 x i1> %is_large.all, <16 x i1> zeroinitializer
; CHECK: deeper.any_on
define void @kp_simple_nested(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %is_large = icmp ugt i32 %x, 9
  br i1 %is_large, label %deeper, label %join
deeper:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-LABEL: @kp_simple_switches(
; CHECK-DAG: icmp eq <16 x i32> %x.all, splat (i32 1)
; CHECK-DAG: icmp eq <16 x i32> %x.all, splat (i32 5)
; CHECK-DAG: one.any_on:
; CHECK-DAG: five.any_on:
define void @kp_simple_switches(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  switch i32 %x, label %join [ i32 1, label %one i32 5, label %five ]
one:
  %one.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 10, ptr %one.at
  br label %join
five:
  %five.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 50, ptr %five.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The last lane that is on wins.
; CHECK-LABEL: @kp_simple_one_place_if(
; CHECK: then.any_on:
; CHECK: @llvm.ctlz
; CHECK: [[LAST:%.+]] = extractelement <16 x i32> %x.all, i64 %
; CHECK-NEXT: store i32 [[LAST]], ptr %to
define void @kp_simple_one_place_if(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  store i32 %x, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; This level has no masked store of bytes.
; CHECK-LABEL: @kp_simple_bytes(
; CHECK: then.any_on:
; CHECK: each_lane:
; CHECK: @llvm.cttz
; CHECK: store i8 1
define void @kp_simple_bytes(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %to.at = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 1, ptr %to.at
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
