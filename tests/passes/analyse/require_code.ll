; RUN: kport-opt --passes=require_code --kernel=defined %s
; RUN: not kport-opt --passes=require_code --kernel=declared --kernel=absent %s 2>&1 | FileCheck %s
; CHECK: kernel 'declared' gives no code
; CHECK: kernel 'absent' gives no code

define void @defined() {
  ret void
}

declare void @declared()
