; RUN: split-file %s %t
; RUN: kport-opt --passes=use_native_casts --targets=sm_70 %t/casts.ll | FileCheck %s --check-prefixes=CHECK,PTX
; RUN: kport-opt --passes=use_native_casts --targets=gfx90a %t/casts.ll | FileCheck %s --check-prefixes=CHECK,AMD
; RUN: not kport-opt --passes=use_native_casts --targets=sm_70 %t/half.ll 2>&1 | FileCheck %s --check-prefix=HALF
; HALF: use_native_casts expects {{.*}}is16bitFPTy

;--- casts.ll
; CHECK-LABEL: @word(
; PTX-NEXT: [[N:%.*]] = call i32 @llvm.nvvm.f2i.rz(float %x)
; AMD-NEXT: fptosi float %x to i32
; AMD-NEXT: [[N:%.*]] = freeze
; CHECK-NEXT: ret i32 [[N]]
define i32 @word(float %x) {
  %n = call i32 @llvm.fptosi.sat(float %x)
  ret i32 %n
}

; CHECK-LABEL: @wide(
; PTX-NEXT: [[N:%.*]] = call i64 @llvm.nvvm.d2ull.rz(double %x)
; PTX-NEXT: [[IS_NAN:%.*]] = fcmp uno double %x, %x
; PTX-NEXT: select i1 [[IS_NAN]], i64 0, i64 [[N]]
; AMD-NEXT: @llvm.fptoui.sat
define i64 @wide(double %x) {
  %n = call i64 @llvm.fptoui.sat(double %x)
  ret i64 %n
}

; CHECK-LABEL: @pair(
; PTX-COUNT-2: @llvm.nvvm.f2ui.rz
; AMD-COUNT-2: fptoui float
define <2 x i32> @pair(<2 x float> %x) {
  %n = call <2 x i32> @llvm.fptoui.sat(<2 x float> %x)
  ret <2 x i32> %n
}

; CHECK-LABEL: @there_and_back(
; AMD: @llvm.fptosi.sat
define i32 @there_and_back(i32 %first) {
  %x = uitofp i32 %first to float
  %n = call i32 @llvm.fptosi.sat(float %x)
  ret i32 %n
}

; CHECK-LABEL: @byte(
; CHECK-NEXT: @llvm.fptosi.sat
define i8 @byte(float %x) {
  %n = call i8 @llvm.fptosi.sat(float %x)
  ret i8 %n
}

;--- half.ll
define i32 @f(half %x) {
  %n = call i32 @llvm.fptosi.sat(half %x)
  ret i32 %n
}
