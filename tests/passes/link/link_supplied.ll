; RUN: split-file %s %t
; RUN: kport-opt --passes=link_supplied %t/math.ll | FileCheck %t/math.ll
; RUN: kport-opt --passes=link_supplied %t/string.ll | FileCheck %t/string.ll
; RUN: kport-opt --passes=link_supplied %t/none.ll | FileCheck %t/none.ll

;--- math.ll
; Only what is used comes in.
; CHECK-NOT: define {{.*}} @cospif(
; CHECK:     define linkonce_odr {{.*}}float @sinpif(
; CHECK-NOT: define {{.*}} @cospif(
define void @k() {
  call float @sinpif(float 1.0)
  ret void
}

declare float @sinpif(float)

;--- string.ll
; CHECK: define linkonce_odr {{.*}}i64 @strlen(
define void @k() {
  call i64 @strlen(ptr null)
  ret void
}

declare i64 @strlen(ptr)

;--- none.ll
; The library has the first, the second is LLVM's, and the third is unused. So clang does not run.
; CHECK: declare float @sinf(
; CHECK: declare float @llvm.exp10.f32(
; CHECK: declare double @erfinv(
; CHECK-NOT: llvm.module.flags
define void @k() {
  call float @sinf(float 1.0)
  call float @llvm.exp10.f32(float 1.0)
  ret void
}

declare float @sinf(float)
declare float @llvm.exp10.f32(float)
declare double @erfinv(double)
