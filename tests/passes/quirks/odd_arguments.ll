; RUN: kport-opt --passes=odd_arguments --targets=spirv %s | FileCheck %s
; CHECK-LABEL: @three(ptr align 1 %s)
; CHECK-NEXT: %[[OWN:.*]] = alloca [3 x i8]
; CHECK-NEXT: call void @llvm.memcpy{{.*}}(ptr align 1 %[[OWN]], ptr align 1 %s, i64 3,
; CHECK-NEXT: store i8 0, ptr %[[OWN]]
; CHECK-LABEL: @four(ptr byval([4 x i8]) align 1 %s)
; CHECK: call spir_func void @three(ptr align 1 %s)
; CHECK: call spir_func void @four(ptr byval([4 x i8]) align 1 %s)

define spir_func void @three(ptr byval([3 x i8]) align 1 %s) {
  store i8 0, ptr %s
  ret void
}

define spir_func void @four(ptr byval([4 x i8]) align 1 %s) {
  ret void
}

define spir_kernel void @k() {
  %s = alloca [4 x i8]
  call spir_func void @three(ptr byval([3 x i8]) align 1 %s)
  call spir_func void @four(ptr byval([4 x i8]) align 1 %s)
  ret void
}
