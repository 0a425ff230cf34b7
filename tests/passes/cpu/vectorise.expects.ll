; Loops over threads that the splitter would not have written.
; RUN: split-file %s %t
; RUN: not kport-opt --passes=vectorise %t/carries.ll 2>&1 | FileCheck %s --check-prefix=CARRIES
; RUN: not kport-opt --passes=vectorise %t/counts.ll 2>&1 | FileCheck %s --check-prefix=COUNTS
; RUN: not kport-opt --passes=vectorise %t/jumps.ll 2>&1 | FileCheck %s --check-prefix=JUMPS
; RUN: not kport-opt --passes=vectorise %t/votes.ll 2>&1 | FileCheck %s --check-prefix=VOTES

;--- carries.ll
; CARRIES: vectorise expects body.serial.empty()
define void @kp_split_k(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %added, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %added = add i32 %sum, %x
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}

;--- counts.ll
; COUNTS: vectorise expects goes_on &&
define void @kp_split_k(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}

;--- jumps.ll
; JUMPS: vectorise expects {{.*}}leads_onwards
define void @kp_split_k(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %one, label %other
one:
  br label %other
other:
  br i1 %is_odd, label %one, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"kport.threads", i32 0}
!2 = !{!"kport.warps", i32 8}

;--- votes.ll
declare i64 @kp_detail_lanes_ballot(i1)
; VOTES: vectorise expects is_over_warps
define void @kp_split_k(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %votes = call i64 @kp_detail_lanes_ballot(i1 true)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}
