; RUN: kport-opt --passes=zero_undefined_padding --targets=spirv %s | FileCheck %s

; CHECK: @padded = {{.*}} { i32 7, [4 x i8] zeroinitializer }
; CHECK: @shared = {{.*}} undef
@padded = constant { i32, [4 x i8] } { i32 7, [4 x i8] undef }
@shared = addrspace(3) global [4 x i8] undef
