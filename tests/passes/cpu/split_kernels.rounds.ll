; A barrier that only some threads may reach.
; RUN: kport-opt --passes=split_kernels %s \
; RUN:   --kernel=parts --kernel=stays_together \
; RUN:   | FileCheck %s --implicit-check-not="call void @kp_detail"

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind

; Each thread notes where it resumes, and runs from there in the next round.
; CHECK-LABEL: @kp_split_parts(
; CHECK: %resumes_at{{.*}}.copies = alloca
; CHECK: round:
; CHECK: switch i32
; CHECK-NEXT: i32 0, label %start.in_round
; CHECK-NEXT: i32 1, label %resume{{[0-9]*}}.in_round
; CHECK-NEXT: i32 2, label %resume{{[0-9]*}}.in_round
; CHECK-NEXT: ]
define i1 @kp_split_parts(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  %is_set = icmp eq i32 %v, 7
  br i1 %is_set, label %then, label %end
then:
  call void @kp_detail_split_barrier(i1 false)
  br label %end
end:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  %again = getelementptr inbounds i32, ptr %a, i64 %tx
  store i32 2, ptr %again
  ret i1 true
}

; A condition from one address needs no rounds.
; CHECK-LABEL: @kp_split_stays_together(
; CHECK-NOT: round
; CHECK: ret i1 true
define i1 @kp_split_stays_together(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v = load i32, ptr %a
  %is_set = icmp eq i32 %v, 7
  br i1 %is_set, label %then, label %end
then:
  call void @kp_detail_split_barrier(i1 false)
  br label %end
end:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}
