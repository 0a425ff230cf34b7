; clang reaches a variable through a cast, which happens to shield it, so this is IR. The kernel might run right all
; the same, on the stack of its neighbours, so the claim is of its code.
; FAILS on spirv: code lacks "OpVariable %_ptr_Function__arr_ulong_uint_21 "
; FLAGS: --passes=aim_at_spirv,spare_spirv,emit_spirv --kernel=k --image=image.spv

define spir_kernel void @kp_general_k(ptr addrspace(1) %x, i64 %offset) {
  %variable = alloca [21 x i64]
  %cell = getelementptr i8, ptr %variable, i64 %offset
  store i32 1, ptr %cell
  %pointer = load ptr addrspace(4), ptr %variable
  store ptr addrspace(4) %pointer, ptr addrspace(1) %x
  ret void
}
