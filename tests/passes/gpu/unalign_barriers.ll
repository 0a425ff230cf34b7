; RUN: kport-opt --passes=unalign_barriers --targets=sm_70 %s | FileCheck %s

; A barrier after the ways have joined is unaligned too, since some threads may still be at the one before.
; CHECK-LABEL: @by_thread(
; CHECK: @llvm.nvvm.barrier.cta.sync.aligned.all
; CHECK: @llvm.nvvm.barrier.cta.sync.all
; CHECK: @llvm.nvvm.barrier.cta.red.popc.all
define void @by_thread() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %t, 0
  br i1 %is_first, label %inside, label %end

inside:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end

end:
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 true)
  ret void
}

; CHECK-LABEL: @by_a_plain_load(
; CHECK: @llvm.nvvm.barrier.cta.sync.aligned.all
define void @by_a_plain_load(ptr %x) {
  %is_wanted = load i1, ptr %x
  br i1 %is_wanted, label %inside, label %end

inside:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end

end:
  ret void
}

; CHECK-LABEL: @by_a_load_under_a_lock(
; CHECK: @llvm.nvvm.barrier.cta.sync.all
define i32 @by_a_load_under_a_lock(ptr %lock, ptr %x) {
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %is_wanted = load i1, ptr %x
  br i1 %is_wanted, label %inside, label %end

inside:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %end

end:
  ret i32 %old
}
