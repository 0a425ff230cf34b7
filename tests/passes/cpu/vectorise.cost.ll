; Whether vectors pay, and how wide they are.
; RUN: kport-opt --passes=vectorise --targets=x86-64 %s | FileCheck %s --check-prefixes=CHECK,SSE
; RUN: kport-opt --passes=vectorise --targets=x86-64-v3 %s | FileCheck %s --check-prefixes=CHECK,AVX
; RUN: kport-opt --passes=vectorise --targets=x86-64-v4 %s | FileCheck %s --check-prefixes=CHECK,WIDE

; A straight body is left to LLVM, with nothing said.
define void @kp_simple_straight(ptr noalias %to, ptr noalias %from, i64 %n) {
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

; A value takes two registers, up to 32 lanes.
; SSE: {{^}}; {{.*}}: vectorised: 8 lanes
; AVX: {{^}}; {{.*}}: vectorised: 16 lanes
; WIDE: {{^}}; {{.*}}: vectorised: 32 lanes
define void @kp_simple_branches(ptr noalias %to, ptr noalias %from, i64 %n) {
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

; So values of 64 bits get half the lanes.
; SSE-NEXT: vectorised: 4 lanes
; AVX-NEXT: vectorised: 8 lanes
; WIDE-NEXT: vectorised: 16 lanes
define void @kp_simple_longs(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i64, ptr %from, i64 %i
  %x = load i64, ptr %x.at
  %is_large = icmp ugt i64 %x, 9
  br i1 %is_large, label %then, label %join
then:
  %to.at = getelementptr inbounds i64, ptr %to, i64 %i
  store i64 %x, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Each iteration has a row of its own, along which LLVM's vectors are faster.
; CHECK-NEXT: not vectorised: vectors would be no faster
; CHECK-NEXT: ModuleID
define void @kp_simple_rows(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %row = mul nsw i64 %i, %n
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %index = add nsw i64 %row, %k
  %x.at = getelementptr inbounds i32, ptr %from, i64 %index
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %index
  store i32 %x, ptr %to.at
  %k.next = add nuw nsw i64 %k, 1
  %goes_on = icmp ult i64 %k.next, %n
  br i1 %goes_on, label %inner, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-LABEL: @kp_simple_straight(
; CHECK-NOT: vector.loop
; CHECK-LABEL: @kp_simple_branches(

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
