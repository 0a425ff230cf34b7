; DEFINE: %{facts} = --variable=weights,constant,offset=64,size=16 --variable=named,constant,size=4 --variable=counter,size=4 --variable=large,constant,offset=128,size=61440
; RUN: kport-opt --passes=copy_constants --targets=sm_70 %{facts} %s | FileCheck %s --implicit-check-not='addrspace(4) externally'
; RUN: not kport-opt --passes=copy_constants --targets=gfx90a %s 2>&1 | FileCheck %s --check-prefix=AMD
; AMD: copy_constants does not run for this target

; CHECK: [[COPY:@kp_[a-z_]+64]] = addrspace(4) externally_initialized global [4 x i32] zeroinitializer, align 4
@weights = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4
@named = global i32 1, align 4
@counter = global i32 0, align 4
@large = global [61440 x i8] zeroinitializer, align 4

; CHECK-LABEL: @kp_simple_k(
; CHECK-NEXT: load i32, ptr addrspacecast (ptr addrspace(4) [[COPY]] to ptr)
; CHECK-NEXT: load i32, ptr @named
; CHECK-NEXT: load i32, ptr @counter
; CHECK-NEXT: load i32, ptr @large
define void @kp_simple_k(ptr %x) {
  %weight = load i32, ptr @weights
  %name = load i32, ptr @named
  %count = load i32, ptr @counter
  %first = load i32, ptr @large
  store ptr @named, ptr %x
  ret void
}

; CHECK-LABEL: @kp_general_k(
; CHECK-NEXT: load i32, ptr @weights
define void @kp_general_k() {
  %weight = load i32, ptr @weights
  ret void
}
