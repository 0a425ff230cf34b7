; RUN: kport-opt --passes=drop_oversized --targets=sm_70 --kernel=shares --kernel=stacks %s 2>%t | FileCheck %s --check-prefix=PTX --implicit-check-not=shares --implicit-check-not=@tile
; RUN: FileCheck %s --check-prefix=SHARED <%t
; PTX: define void @kp_simple_stacks
; SHARED: 'shares' will not run on cuda: it has 49153 bytes of static shared memory, and the limit is 49152

; RUN: kport-opt --passes=drop_oversized --targets=gfx90a --kernel=shares --kernel=stacks %s 2>%t | FileCheck %s --check-prefix=AMD --implicit-check-not=stacks
; RUN: FileCheck %s --check-prefix=STACK <%t
; AMD: define void @kp_simple_shares
; AMD: define void @kp_general_shares
; STACK: 'stacks' will not run on hip: it has 200000 bytes of stack

@tile = internal addrspace(3) global [49153 x i8] undef, align 1

define void @kp_simple_shares() {
  store i8 0, ptr addrspace(3) @tile
  ret void
}

define void @kp_general_shares() {
  ret void
}

define internal void @helper() {
  %array = alloca [200000 x i8], addrspace(5)
  ret void
}

define void @kp_simple_stacks() {
  call void @helper()
  ret void
}
