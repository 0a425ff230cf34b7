; DEFINE: %{on} = kport-opt --passes=refuse_outside_subset %s --targets
; RUN: %{on} spirv --kernel=fine
; RUN: %{on} sm_70 --kernel=wide --kernel=odd --kernel=short_atomic
; RUN: not %{on} sm_70 --kernel=long_double --kernel=builtin --kernel=indirect 2>&1 | FileCheck %s
; RUN: not %{on} spirv --kernel=wide --kernel=odd --kernel=short_atomic 2>&1 | FileCheck %s --check-prefix=SPIRV
; RUN: not %{on} spirv --kernel=other 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: refuse_outside_subset expects entry

define void @kp_general_fine(ptr %p, i32 %n) {
  %ones = call i32 @llvm.ctpop(i32 %n)
  %old = atomicrmw add ptr %p, i64 1 monotonic
  %fields = load i128, ptr %p
  %field = lshr i128 %fields, 70
  ret void
}

; CHECK: a GPU has no long double
define void @helper(fp128 %x) {
  %sum = fadd fp128 %x, %x
  ret void
}

define void @kp_general_long_double(fp128 %x) {
  call void @helper(fp128 %x)
  ret void
}

; CHECK: a GPU has no builtin for 'readcyclecounter'
define void @kp_general_builtin() {
  %cycles = call i64 @llvm.readcyclecounter()
  ret void
}

; CHECK: for cuda the target of this call is not known
define void @kp_general_indirect(ptr %f) {
  call void %f()
  ret void
}

; SPIRV: no arithmetic on over 64 bits
define void @kp_general_wide(i128 %n) {
  %square = mul i128 %n, %n
  ret void
}

; SPIRV: this builtin for 8, 16, 32 and 64 bits only
define void @kp_general_odd(i24 %n) {
  %ones = call i24 @llvm.ctpop(i24 %n)
  ret void
}

; SPIRV: atomics on 32 and 64 bits only
define void @kp_general_short_atomic(ptr %p) {
  store atomic i16 1, ptr %p monotonic, align 2
  ret void
}
