; RUN: kport-opt --passes=side_entries --targets=spirv %s | FileCheck %s

; CHECK-LABEL: @after_a_barrier
; CHECK: %[[NUMBER:.*]] = phi i16
; CHECK: mul i16 %[[NUMBER]], %[[NUMBER]]
; CHECK-NEXT: br label %head
; CHECK: store volatile i16
define void @after_a_barrier(ptr %p) {
entry:
  call void @_Z7barrierj(i32 3)
  br label %head
head:
  %goes_on = load i1, ptr %p
  br i1 %goes_on, label %latch, label %end
latch:
  store i8 2, ptr %p
  br label %head
end:
  ret void
}
declare void @_Z7barrierj(i32)

; CHECK-LABEL: @without_one
; CHECK-NOT: i16
define void @without_one(ptr %p) {
entry:
  br label %head
head:
  %goes_on = load i1, ptr %p
  br i1 %goes_on, label %latch, label %end
latch:
  store i8 2, ptr %p
  br label %head
end:
  ret void
}
