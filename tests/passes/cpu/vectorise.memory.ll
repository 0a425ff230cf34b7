; Each kind of access. No level gets the instructions that gather and scatter.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s --check-prefixes=CHECK,AVX
; RUN: kport-opt --passes=vectorise --vectors=always --targets=x86-64-v4 %s | FileCheck %s --check-prefixes=CHECK,WIDE \
; RUN:   --implicit-check-not=llvm.masked.gather --implicit-check-not=llvm.masked.scatter

; A row that runs backwards is turned.
; CHECK-LABEL: @kp_simple_backwards(
; AVX: getelementptr i8, ptr %x.at.first, i64 -60
; CHECK: load <[[LANES:[0-9]+]] x i32>
; AVX-NEXT: %x.all = shufflevector {{.*}} <i32 15, i32 14,
define void @kp_simple_backwards(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = sub i64 %n, %i
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A field of short structs comes from whole vectors. The last steps back, so that it reads nothing past the last lane's
; field.
; CHECK-LABEL: @kp_simple_field(
; AVX: load <16 x i32>
; AVX: getelementptr i8, ptr %x.at.first, i64 92
; AVX: shufflevector {{.*}} <i32 0, i32 2, i32 4, i32 6, i32 9, i32 11, i32 13, i32 15>
define void @kp_simple_field(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = shl i64 %i, 1
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A store leaves the other fields alone.
; CHECK-LABEL: @kp_simple_store_field(
; CHECK-NOT: store <
; AVX-COUNT-16: store i32
; WIDE: @llvm.masked.store{{.*}} <i1 true, i1 false, i1 true,
; CHECK-NOT: store <
; CHECK: vector.rest:
define void @kp_simple_store_field(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = shl i64 %i, 1
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Where all lanes write to one place, the last wins.
; CHECK-LABEL: @kp_simple_one_place(
; AVX: [[LAST:%.+]] = extractelement <16 x i32> %x.all, i64 15
; AVX-NEXT: store i32 [[LAST]], ptr %to
define void @kp_simple_one_place(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-LABEL: @kp_simple_gather(
; AVX: extractelement <16 x i32> %x.all, i64 15
; AVX: load i32
; AVX: %y.all = insertelement
; WIDE: %y.all = insertelement
define void @kp_simple_gather(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %y.at = getelementptr inbounds i32, ptr %from, i64 %j
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The lanes write in their order.
; CHECK-LABEL: @kp_simple_scatter(
; CHECK: [[FIRST:%.+]] = extractelement <{{..}} x i32> %x.all, i64 0
; CHECK-NEXT: [[WIDER:%.+]] = zext i32 [[FIRST]]
; CHECK-NEXT: [[PLACE:%.+]] = getelementptr {{.*}} [[WIDER]]
; CHECK: i64 15
; CHECK-NOT: store
; CHECK: store i32 7, ptr [[PLACE]]
define void @kp_simple_scatter(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 7, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A lane that is off repeats the address of one that is on.
; CHECK-LABEL: @kp_simple_masked_gather(
; CHECK: then.any_on:
; AVX: @llvm.cttz
; AVX: select <16 x i1> %{{.+}}, <16 x i32> %x.all,
define void @kp_simple_masked_gather(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %j = zext i32 %x to i64
  %y.at = getelementptr inbounds i32, ptr %from, i64 %j
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The mask is turned along with the row.
; CHECK-LABEL: @kp_simple_masked_backwards(
; CHECK: then.any_on:
; CHECK: [[TURNED:%.+]] = shufflevector <{{[0-9]+}} x i1> %is_odd.all
; CHECK-NEXT: @llvm.masked.store{{.*}} [[TURNED]])
define void @kp_simple_masked_backwards(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %j = sub i64 %n, %i
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 1, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A store keeps streaming.
; CHECK-LABEL: @kp_simple_streams(
; CHECK: store <{{[0-9]+}} x i32> %x.all, {{.*}} !nontemporal
define void @kp_simple_streams(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at, !nontemporal !2
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
!2 = !{i32 1}
