; Loops over threads, as the splitter marks them.
; RUN: kport-opt --passes=vectorise %s | FileCheck %s

; Threads are independent, so nothing is tested. The last few of a cheap row run one by one.
; CHECK-LABEL: @kp_split_light(
; CHECK-NOT: ptrtoint
; CHECK: vector.loop:
; CHECK: store <16 x i32> %x.all
; CHECK: store i32 %x
define void @kp_split_light(ptr %to, ptr %from, i64 %n) {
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

; Those of a dear row run under a mask, and the plain loop goes.
; CHECK-LABEL: @kp_split_heavy(
; CHECK: vector.loop:
; CHECK: store <16 x float>
; CHECK: vector.last:
; CHECK: @llvm.masked.store
; CHECK-NOT: store float
; CHECK: ret void
define void @kp_split_heavy(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %x.at
  %a = fdiv float %x, 3.0
  %b = fdiv float %a, 3.0
  %c = fdiv float %b, 3.0
  %d = fdiv float %c, 3.0
  %y = fdiv float %d, 3.0
  %to.at = getelementptr inbounds float, ptr %to, i64 %i
  store float %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A variable that the splitter has marked is each thread's own.
; CHECK-LABEL: @kp_split_scratch(
; CHECK: %own.copies = alloca
; CHECK: vector.loop:
define void @kp_split_scratch(ptr %to, ptr %from, i64 %n) {
entry:
  %own = alloca i32, !kport.scratch !{}
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  store i32 %x, ptr %own
  %y = load i32, ptr %own
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A row that suits no lanes stays.
; CHECK-LABEL: @kp_split_unusual(
; CHECK-NOT: vector.loop
; CHECK: ret void
define void @kp_split_unusual(ptr %to, ptr %from, i64 %n) {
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

!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}
!2 = distinct !{!2, !3}
!3 = !{!"kport.threads", i32 0}
