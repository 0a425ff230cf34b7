; Threads that end while others go on to a barrier.
; RUN: kport-opt --passes=split_kernels %s \
; RUN:   --kernel=early --kernel=together \
; RUN:   | FileCheck %s --implicit-check-not="call void @kp_detail"

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind

; A thread runs the rest of its code on the spot, and later loops skip it. The block ends when all have.
; CHECK-LABEL: @kp_split_early(
; CHECK: %living = alloca
; CHECK: @llvm.memset{{.*}}(ptr align 1 %living, i8 1,
; CHECK-DAG: store i32 9
; CHECK-DAG: store i1 true, ptr %any_ended
; CHECK-DAG: @memchr(ptr %living, i32 1,
; CHECK-DAG: is_living{{[0-9]*}}:
; CHECK-NOT: round
define i1 @kp_split_early(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  %is_done = icmp eq i32 %v, 7
  br i1 %is_done, label %out, label %on
out:
  store i32 9, ptr %v.at
  br label %end
on:
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 2, ptr %b.at
  br label %end
end:
  ret i1 true
}

; If all end at once, nobody keeps count.
; CHECK-LABEL: @kp_split_together(
; CHECK-NOT: %living
; CHECK: br i1 %is_done
; CHECK-NOT: %living
; CHECK: ret i1 true
define i1 @kp_split_together(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %is_done = icmp eq i64 %n, 7
  br i1 %is_done, label %end, label %on
on:
  %a.at = getelementptr inbounds i32, ptr %a, i64 %tx
  store i32 1, ptr %a.at
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 2, ptr %b.at
  br label %end
end:
  ret i1 true
}
