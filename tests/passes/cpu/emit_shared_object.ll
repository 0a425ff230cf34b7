; An image needs libmvec only if it calls it, and pins no version of glibc.
; RUN: split-file %s %t
; DEFINE: %{emit} = kport-opt --passes=aim_at_cpu,emit_shared_object --kernel=k --image=%t/k.so
; RUN: %{emit} %t/plain.ll && llvm-readelf -d --dyn-syms %t/k.so | FileCheck %s --implicit-check-not=libmvec --implicit-check-not=GLIBC
; RUN: %{emit} %t/vectors.ll && llvm-readelf -d %t/k.so | FileCheck %s --check-prefix=VECTORS
; RUN: not %{emit} %t/unsplit.ll 2>&1 | FileCheck %s --check-prefix=UNSPLIT
; RUN: not kport-opt --passes=emit_shared_object %t/plain.ll 2>&1 | FileCheck %s --check-prefix=UNAIMED

;--- plain.ll
; CHECK: Shared library: [libm.so.6]
; CHECK: BIND_NOW
; CHECK: kp_simple_k
; UNAIMED: emit_shared_object expects u->machine
declare <4 x float> @_ZGVbN4v_expf(<4 x float>)

define float @kp_simple_k(float %x) {
  %y = call float @llvm.exp.f32(float %x)
  ret float %y
}

;--- vectors.ll
; VECTORS: Shared library: [libmvec.so.1]
declare <4 x float> @_ZGVbN4v_expf(<4 x float>)

define <4 x float> @kp_simple_k(<4 x float> %x) {
  %y = call <4 x float> @_ZGVbN4v_expf(<4 x float> %x)
  ret <4 x float> %y
}

;--- unsplit.ll
; UNSPLIT: emit_shared_object expects {{.*}}OP_NONE
declare void @kp_detail_split_barrier(i1)

define void @kp_simple_k() {
  call void @kp_detail_split_barrier(i1 false)
  ret void
}
