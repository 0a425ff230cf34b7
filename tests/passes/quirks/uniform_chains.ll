; RUN: kport-opt --passes=uniform_chains %s | FileCheck %s

; Each square doubles the paths, which pass 256 at the ninth.
; CHECK-NOT: freeze
; CHECK: %[[CUT:.*]] = freeze i32 %r9
; CHECK-NEXT: %r10 = mul i32 %[[CUT]], %[[CUT]]
; CHECK-NOT: freeze
define void @f(i32 %r0, ptr %p) {
entry:
  br label %loop
loop:
  %r1 = mul i32 %r0, %r0
  %r2 = mul i32 %r1, %r1
  %r3 = mul i32 %r2, %r2
  %r4 = mul i32 %r3, %r3
  %r5 = mul i32 %r4, %r4
  %r6 = mul i32 %r5, %r5
  %r7 = mul i32 %r6, %r6
  %r8 = mul i32 %r7, %r7
  %r9 = mul i32 %r8, %r8
  %r10 = mul i32 %r9, %r9
  store i32 %r10, ptr %p
  br label %loop
}
