; Values and variables that live from one stretch to another.
; RUN: kport-opt --passes=split_kernels %s \
; RUN:   --kernel=index --kernel=loaded --kernel=flag --kernel=sum --kernel=array --kernel=scratch \
; RUN:   | FileCheck %s --implicit-check-not="call void @kp_detail"

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind

; An index is worked out again.
; CHECK-LABEL: @kp_split_index(
; CHECK-NOT: alloca
; CHECK: mul i64 %x, %n
; CHECK: after_barrier:
; CHECK: mul i64 %x{{[0-9]+}}, %n
define i1 @kp_split_index(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %index = mul i64 %tx, %n
  %a.at = getelementptr inbounds i32, ptr %a, i64 %index
  store i32 1, ptr %a.at
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %index
  store i32 2, ptr %b.at
  ret i1 true
}

; What was loaded gets a place for each thread, since memory may have changed.
; CHECK-LABEL: @kp_split_loaded(
; CHECK: %v.kept.copies = alloca [4416 x i8]
; CHECK: %v = load i32
; CHECK: store i32 %v,
; CHECK: after_barrier:
; CHECK: getelementptr i8, ptr %v.kept.copies
; CHECK: [[KEPT:%.+]] = load i32
; CHECK: store i32 [[KEPT]], ptr %b.at
define i1 @kp_split_loaded(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %v, ptr %b.at
  ret i1 true
}

; A bool is kept as a byte.
; CHECK-LABEL: @kp_split_flag(
; CHECK: zext i1 %is_set to i8
; CHECK: after_barrier:
; CHECK: load i8
define i1 @kp_split_flag(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load float, ptr %v.at
  %w = fmul float %v, %v
  %is_set = fcmp olt float %w, 7.0
  store i1 %is_set, ptr %b
  call void @kp_detail_split_barrier(i1 false)
  %p = getelementptr inbounds i32, ptr %b, i64 %tx
  store i1 %is_set, ptr %p
  ret i1 true
}

; A sum around a barrier needs one place, for the phi and for what is brought to it.
; CHECK-LABEL: @kp_split_sum(
; CHECK: %sum.kept.copies = alloca
; CHECK-NOT: alloca
; CHECK: ret i1 true
define i1 @kp_split_sum(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  br label %step
step:
  %k = phi i64 [ 0, %entry ], [ %k.next, %step ]
  %sum = phi i32 [ 0, %entry ], [ %added, %step ]
  call void @kp_detail_split_barrier(i1 false)
  %v.at = getelementptr inbounds i32, ptr %a, i64 %tx
  %v = load i32, ptr %v.at
  %added = add i32 %sum, %v
  %k.next = add i64 %k, 1
  %more = icmp ult i64 %k.next, %n
  br i1 %more, label %step, label %end
end:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %added, ptr %b.at
  ret i1 true
}

; An array gets a copy for each thread, interleaved.
; CHECK-LABEL: @kp_split_array(
; CHECK: %own.copies = alloca [16896 x i8], align 64, !kport.copies
; CHECK: mul i64 %{{.+}}, 1040
define i1 @kp_split_array(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %own = alloca [4 x i32]
  %own.at = getelementptr inbounds i32, ptr %own, i64 %n
  store i32 1, ptr %own.at
  call void @kp_detail_split_barrier(i1 false)
  %v.at = getelementptr inbounds i32, ptr %own, i64 %tx
  %v = load i32, ptr %v.at
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %v, ptr %b.at
  ret i1 true
}

; One that stays within a stretch needs none, and is marked for the vectoriser.
; CHECK-LABEL: @kp_split_scratch(
; CHECK-NOT: .copies
; CHECK: %own = alloca [4 x i32], align 4, !kport.scratch
define i1 @kp_split_scratch(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %own = alloca [4 x i32]
  %own.at = getelementptr inbounds i32, ptr %own, i64 %n
  store i32 1, ptr %own.at
  %v.at = getelementptr inbounds i32, ptr %own, i64 %tx
  %v = load i32, ptr %v.at
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 %v, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}
