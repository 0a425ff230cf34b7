; A kernel's fiber stays only if it may be needed.
; RUN: kport-opt --passes=split_kernels --kernel=k,barrier --report %s | FileCheck %s --check-prefix=SPLIT --implicit-check-not=@kp_fiber_k
; RUN: kport-opt --passes=split_kernels --kernel=k,barrier --report %s --fibers | FileCheck %s --check-prefixes=FIBERS,ASKED
; RUN: kport-opt --passes=split_kernels --kernel=k,barrier --report %s -O0 | FileCheck %s --check-prefixes=FIBERS,PLAIN

; SPLIT: kernel k: on a CPU it is split into loops at its barriers
; SPLIT: store ptr null, ptr %worker
; ASKED: kernel k: on a CPU its barriers run on fibers: --fibers was given
; PLAIN: kernel k: on a CPU its barriers run on fibers: the host images are at -O0
; FIBERS: %has_run = call i1 @kp_no_split(
; FIBERS: define void @kp_fiber_k()
; FIBERS-NEXT: ret void
; FIBERS: define internal i1 @kp_no_split(
; FIBERS-NEXT: ret i1 false

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind

define i1 @kp_split_k(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

define i1 @kp_flat_k(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  call void @kp_detail_split_barrier(i1 false)
  ret i1 true
}

define void @kp_general_k(ptr %grid, ptr %worker) {
  %has_run = call i1 @kp_split_k(ptr %grid, ptr null, ptr null, i64 0, i64 1, i64 1, i64 1, i64 0, i64 0, i64 0)
  store ptr @kp_fiber_k, ptr %worker
  ret void
}

define void @kp_fiber_k() {
  call void @kp_detail_split_barrier(i1 false)
  ret void
}
