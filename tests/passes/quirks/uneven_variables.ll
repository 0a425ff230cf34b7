; RUN: kport-opt --passes=uneven_variables --targets=gfx90a %s | FileCheck %s

; CHECK: %uneven = alloca [4 x i16], align 4
; CHECK: %even = alloca [3 x i16], align 2
define void @f() {
  %uneven = alloca [3 x i16], align 4, addrspace(5)
  %even = alloca [3 x i16], align 2, addrspace(5)
  ret void
}
