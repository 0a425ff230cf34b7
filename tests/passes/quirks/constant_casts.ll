; RUN: kport-opt --passes=fold_constant_casts --targets=spirv %s | FileCheck %s

; CHECK: ret <4 x i8> <i8 1, i8 0, i8 2, i8 0>
define <4 x i8> @f() {
  ret <4 x i8> bitcast (<2 x i16> <i16 1, i16 2> to <4 x i8>)
}
