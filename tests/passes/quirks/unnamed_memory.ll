; RUN: kport-opt --passes=name_ordered_memory --targets=spirv %s | FileCheck %s

; 776 and 784 are 0x308 and 0x310.
; CHECK-LABEL: @f(
; CHECK-NEXT: MemoryBarrierii(i32 2, i32 784)
; CHECK-NEXT: fence syncscope("singlethread")
; CHECK-NEXT: MemoryBarrierii(i32 1, i32 776)
; CHECK-NEXT: atomicrmw {{.*}} monotonic
; CHECK-NEXT: cmpxchg
; CHECK-NEXT: MemoryBarrierii(i32 0, i32 776)
define void @f(ptr %p) {
  fence syncscope("workgroup") seq_cst
  fence syncscope("singlethread") seq_cst
  %old = atomicrmw add ptr %p, i32 1 syncscope("device") release
  %seen = cmpxchg ptr %p, i32 0, i32 1 monotonic acquire
  ret void
}
