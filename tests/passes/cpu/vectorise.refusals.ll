; Each reason for which a loop over elements stays as it is, in the order of the loops.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s --implicit-check-not=vector.loop

declare i32 @kp_detail_atomic_add_u32(ptr, i32, i32) nounwind willreturn memory(argmem: readwrite)
declare void @unknown()

; CHECK: not vectorised: it can end early
define void @kp_simple_breaks(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %onwards ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_last = icmp eq i32 %x, 0
  br i1 %is_last, label %end, label %onwards
onwards:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: a goto leads into the middle of a loop
define void @kp_simple_jumps_in(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %one, label %other
one:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  br label %other
other:
  %again = load i1, ptr %from
  br i1 %again, label %one, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: a struct or a vector is handled whole
define void @kp_simple_has_vectors(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds <4 x i32>, ptr %from, i64 %i
  %x = load <4 x i32>, ptr %x.at
  %to.at = getelementptr inbounds <4 x i32>, ptr %to, i64 %i
  store <4 x i32> %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A carried value steers an address.
; CHECK-NEXT: not vectorised: each iteration needs a value from the one before
define void @kp_simple_follows_links(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %node = phi ptr [ %from, %entry ], [ %link, %loop ]
  %link = load ptr, ptr %node
  %to.at = getelementptr inbounds ptr, ptr %to, i64 %i
  store ptr %link, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: each iteration needs a value from the one before
define void @kp_simple_branches_by_its_sum(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %sum = phi i32 [ 0, %entry ], [ %added, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %added = add i32 %sum, %x
  %is_over = icmp ugt i32 %added, 99
  br i1 %is_over, label %then, label %join
then:
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; That would regroup them.
; CHECK-NEXT: not vectorised: each iteration needs a value from the one before
define float @kp_simple_sums_floats_in_an_inner_loop(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %sum = phi float [ 0.0, %entry ], [ %added, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %inner ]
  %part = phi float [ %sum, %loop ], [ %added, %inner ]
  %added = fadd float %part, 0.5
  %half = lshr i32 %k, 1
  %goes_on = icmp ne i32 %half, 0
  br i1 %goes_on, label %inner, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret float %added
}

; CHECK-NEXT: not vectorised: an iteration may read or overwrite what an earlier one wrote
define void @kp_simple_adds_in_one_place(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %old = load i32, ptr %to
  %new = add i32 %old, %x
  store i32 %new, ptr %to
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Two lanes may have the same bin.
; CHECK-NEXT: not vectorised: an iteration may read or overwrite what an earlier one wrote
define void @kp_simple_counts(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %old.at = getelementptr inbounds i32, ptr %to, i64 %j
  %old = load i32, ptr %old.at
  %new = add i32 %old, 1
  store i32 %new, ptr %old.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Their results show the order.
; CHECK-NEXT: not vectorised: an iteration may read or overwrite what an earlier one wrote
define void @kp_simple_takes_two_tickets(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %one = call i32 @kp_detail_atomic_add_u32(ptr %from, i32 1, i32 0)
  %other = call i32 @kp_detail_atomic_add_u32(ptr %from, i32 1, i32 0)
  %both = add i32 %one, %other
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %both, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; No probe can know an index that comes out of an inner loop.
; CHECK-NEXT: not vectorised: its arrays may overlap; mark the pointers restrict
define void @kp_simple_scatters_late(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %inner ]
  %steps = phi i32 [ 0, %loop ], [ %stepped, %inner ]
  %half = lshr i32 %k, 1
  %stepped = add i32 %steps, 1
  %goes_on = icmp ugt i32 %half, 2
  br i1 %goes_on, label %inner, label %after
after:
  %j = zext i32 %half to i64
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 1, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: it has a fence or a volatile access
define void @kp_simple_fences(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  fence seq_cst
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: it has a fence or a volatile access
define void @kp_simple_is_volatile(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load volatile i32, ptr %from
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: not vectorised: it calls unknown, which may touch memory
define void @kp_simple_calls(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @unknown()
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The copies would not fit the cache.
; CHECK-NEXT: not vectorised: vectors would be no faster
define void @kp_simple_has_large_arrays(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [20000 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  call void @llvm.lifetime.start.p0(ptr %own)
  %j = zext i32 %x to i64
  %own.at = getelementptr inbounds i32, ptr %own, i64 %j
  store i32 %x, ptr %own.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %inner ]
  %steps = phi i32 [ 0, %loop ], [ %stepped, %inner ]
  %half = lshr i32 %k, 1
  %stepped = add i32 %steps, 1
  %goes_on = icmp ugt i32 %half, 2
  br i1 %goes_on, label %inner, label %after
after:
  %y.at = getelementptr inbounds i32, ptr %own, i64 %i
  %y = load i32, ptr %y.at
  call void @llvm.lifetime.end.p0(ptr %own)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-NEXT: ModuleID

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
