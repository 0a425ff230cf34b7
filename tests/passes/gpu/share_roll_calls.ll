; RUN: kport-opt --passes=share_roll_calls --targets=sm_70 %s | FileCheck %s

; CHECK: %first = call
; CHECK-NEXT: %vote = call
; CHECK-NEXT: %some = call
; CHECK-NEXT: %sum = add i32 %first, %vote
; CHECK: %later = call
define i32 @f(i1 %c) {
  %first = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  %vote = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)
  %some = call i32 @llvm.nvvm.vote.ballot.sync(i32 15, i1 true)
  %second = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  %sum = add i32 %second, %vote
  br label %next

next:
  %later = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %later
}
