; Each stretch between barriers becomes a loop over the threads.
; RUN: kport-opt --passes=split_kernels %s \
; RUN:   --kernel=two_loops --kernel=uniform_work --kernel=reads_after_writes --kernel=loop_outside \
; RUN:   --kernel=loop_inside --kernel=detour --kernel=first_few --kernel=the_rest \
; RUN:   --kernel=tile,thread_axes=2 \
; RUN:   | FileCheck %s --implicit-check-not="call void @kp_detail"

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind

; CHECK-LABEL: @kp_split_two_loops(
; CHECK: threads.x:
; CHECK: %x = phi i64 [ 0,
; CHECK: store i32 1
; CHECK: icmp ult i64 %{{.+}}, %{{.+}}
; CHECK: label %threads.x, label %threads.done, !llvm.loop [[LINE:![0-9]+]]
; CHECK: after_barrier:
; CHECK: threads.x{{[0-9]+}}:
; CHECK: store i32 2
; CHECK: ret i1 true
define i1 @kp_split_two_loops(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %a.at = getelementptr inbounds i32, ptr %a, i64 %tx
  store i32 1, ptr %a.at
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 2, ptr %b.at
  ret i1 true
}

; What is the same for all threads is done once, ahead of the loop.
; CHECK-LABEL: @kp_split_uniform_work(
; CHECK: %same = load i32, ptr %a
; CHECK: %tripled = mul i32 %same, 3
; CHECK: threads.x:
; CHECK: store i32 %tripled
define i1 @kp_split_uniform_work(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %same = load i32, ptr %a
  %tripled = mul i32 %same, 3
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %tripled, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; So a uniform load after a store starts a new stretch.
; CHECK-LABEL: @kp_split_reads_after_writes(
; CHECK: store i32 1
; CHECK: after_cut:
; CHECK-NEXT: %same = load i32, ptr %a
; CHECK: store i32 %same
define i1 @kp_split_reads_after_writes(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  %same = load i32, ptr %a
  %a.at = getelementptr inbounds i32, ptr %a, i64 %tx
  store i32 %same, ptr %a.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; A uniform loop with a barrier stays around the loops over threads.
; CHECK-LABEL: @kp_split_loop_outside(
; CHECK: step:
; CHECK-NEXT: %k = phi i64
; CHECK: threads.x:
; CHECK: store i32
; CHECK: label %threads.x,
; CHECK: label %step
define i1 @kp_split_loop_outside(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  br label %step
step:
  %k = phi i64 [ 0, %entry ], [ %k.next, %step ]
  %low = trunc i64 %k to i32
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %low, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  %k.next = add i64 %k, 1
  %more = icmp ult i64 %k.next, %n
  br i1 %more, label %step, label %end
end:
  ret i1 true
}

; One without goes inside, where its sum stays in a register.
; CHECK-LABEL: @kp_split_loop_inside(
; CHECK-NOT: alloca
; CHECK: threads.x:
; CHECK: step:
; CHECK: %sum = phi i32
; CHECK: label %step
; CHECK: threads.x.next:
define i1 @kp_split_loop_inside(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  br label %step
step:
  %k = phi i64 [ 0, %entry ], [ %k.next, %step ]
  %sum = phi i32 [ 1, %entry ], [ %product, %step ]
  %product = mul i32 %sum, %v
  %k.next = add i64 %k, 1
  %more = icmp ult i64 %k.next, %n
  br i1 %more, label %step, label %end
end:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %product, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; A branch by thread stays inside its loop.
; CHECK-LABEL: @kp_split_detour(
; CHECK: threads.x:
; CHECK: br i1 %is_set, label %{{.+}}, label %
; CHECK: then:
; CHECK: join{{[0-9]*}}:
; CHECK: threads.x.next:
define i1 @kp_split_detour(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  %is_set = icmp eq i32 %v, 7
  br i1 %is_set, label %then, label %end
then:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  br label %end
end:
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; A test of the thread's index becomes the bound of a loop.
; CHECK-LABEL: @kp_split_first_few(
; CHECK: [[FEW:%.+]] = call i64 @llvm.umin.i64(
; CHECK: threads.x:
; CHECK: br i1 true, label %then
; CHECK: icmp ult i64 %{{.+}}, [[FEW]]
define i1 @kp_split_first_few(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %is_early = icmp ult i64 %tx, %n
  br i1 %is_early, label %then, label %end
then:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  br label %end
end:
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; Work for the threads past a bound is skipped whole if there are none.
; CHECK-LABEL: @kp_split_the_rest(
; CHECK: [[HAS_ANY:%.+]] = icmp ult i64 %{{.+}}, %{{.+}}
; CHECK-NEXT: select i1 [[HAS_ANY]], i64 %{{.+}}, i64 0
; CHECK: threads.x:
; CHECK: icmp ult i64 %x, %n
define i1 @kp_split_the_rest(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %is_inside = icmp ult i64 %tx, %n
  br i1 %is_inside, label %on, label %end
on:
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  br label %end
end:
  ret i1 true
}

; A block of two axes has two loops, of which the row gets the vectors.
; CHECK-LABEL: @kp_split_tile(
; CHECK: threads.y:
; CHECK: %y = phi i64
; CHECK: threads.x:
; CHECK: %x = phi i64
; CHECK: mul i64 %y, %n
; CHECK: label %threads.x, label %threads.y.next, !llvm.loop [[ROW:![0-9]+]]
define i1 @kp_split_tile(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %row = mul i64 %ty, %n
  %index = add i64 %row, %tx
  %b.at = getelementptr inbounds i32, ptr %b, i64 %index
  store i32 1, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

; CHECK-DAG: [[LINE]] = distinct !{[[LINE]], {{.*}}, [[WIDE:![0-9]+]], {{![0-9]+}}}
; CHECK-DAG: [[WIDE]] = !{!"kport.threads", i32 32}
; CHECK-DAG: [[ROW]] = distinct !{[[ROW]], {{.*}}, [[NARROW:![0-9]+]]}
; CHECK-DAG: [[NARROW]] = !{!"kport.threads", i32 16}
