; RUN: split-file %s %t
; RUN: kport-opt --passes=place_cuda_shared -x cuda %t/arrays.ll | FileCheck %t/arrays.ll --check-prefixes=CHECK,CPU
; RUN: kport-opt --passes=place_cuda_shared -x cuda --targets=sm_80 %t/arrays.ll | FileCheck %t/arrays.ll --check-prefixes=CHECK,GPU
; RUN: not kport-opt --passes=place_cuda_shared -x cuda %t/mangled.ll 2>&1 | FileCheck %t/mangled.ll

;--- arrays.ll
; CPU: @kp_detail_shared__ZZ1kvE4tile = internal global [8 x float] zeroinitializer, section "kp_shared", align 16
; GPU: @kp_detail_shared__ZZ1kvE4tile = internal addrspace(3) global [8 x float] undef, align 16
; CHECK: @_ZGVZ1kvE4tile = internal constant i8 1
; CHECK: @plain = global float 0.0{{.*}}, align 4
@_ZZ1kvE4tile = internal global [8 x float] zeroinitializer, section "kp_shared", align 4
@_ZGVZ1kvE4tile = internal global i8 0
@plain = global float 0.0, align 4
@rest = external global [0 x float], section "kp_dynamic"

; CHECK: [[START:%.*]] = call ptr @kp_detail_dynamic_shared()
; CHECK: [[AT:%.*]] = getelementptr i8, ptr [[START]], i64 4
; CHECK: load float, ptr [[AT]]
; CHECK: store float %x, ptr {{.*}}@kp_detail_shared__ZZ1kvE4tile
define void @k() {
  %x = load float, ptr getelementptr (i8, ptr @rest, i64 4)
  store float %x, ptr @_ZZ1kvE4tile
  ret void
}

declare ptr @kp_detail_dynamic_shared()

;--- mangled.ll
; CHECK: place_cuda_shared expects has_plain_names
declare ptr @_Z24kp_detail_dynamic_sharedv()
