; A loop with a warp operation tells the vectoriser how many lanes it must have.
; RUN: kport-opt --passes=split_kernels --kernel=k,warp,warp_sizes=96 %s | FileCheck %s

declare void @kp_detail_split_barrier(i1) convergent noduplicate nounwind
declare i64 @kp_detail_lanes_ballot(i1) convergent nounwind

; The rows are whole warps of the least size that the kernel takes. The second stretch has no such operation.
; CHECK-LABEL: @kp_split_k(
; CHECK: and i64 %nx, -32
; CHECK: call i64 @kp_detail_lanes_ballot
; CHECK: !llvm.loop [[VOTES:![0-9]+]]
; CHECK: !llvm.loop [[PLAIN:![0-9]+]]
; CHECK: [[VOTES]] = distinct !{[[VOTES]], [[OTHERS:.+]], [[WARPS:![0-9]+]]}
; CHECK: [[WARPS]] = !{!"kport.warps", i32 32}
; CHECK: [[PLAIN]] = distinct !{[[PLAIN]], [[OTHERS]], [[LONG:![0-9]+]]}
; CHECK: [[LONG]] = !{!"kport.long_rows"}
define i1 @kp_split_k(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  %votes = call i64 @kp_detail_lanes_ballot(i1 true)
  store i64 %votes, ptr %a
  call void @kp_detail_split_barrier(i1 false)
  %b.at = getelementptr inbounds i32, ptr %b, i64 %tx
  store i32 1, ptr %b.at
  ret i1 true
}

define i1 @kp_flat_k(ptr %args, ptr %a, ptr %b, i64 %n, i64 %nx, i64 %ny, i64 %nz, i64 %tx, i64 %ty, i64 %tz) {
entry:
  ret i1 true
}
