; Masks get lanes as wide as their data, where LLVM would pack them.
; RUN: kport-opt --passes=widen_masks %s | FileCheck %s
; RUN: kport-opt --passes=widen_masks --targets=x86-64-v4 %s | FileCheck %s --check-prefix=REGISTERS

; REGISTERS-NOT: sext

; This one lives around a loop. Whether any lane is on is asked of one register.
; CHECK-LABEL: @loops(
; CHECK: [[ON:%.+]] = phi <16 x i32> [ splat (i32 -1), %entry ], [ [[STILL:%.+]], %loop ]
; CHECK: sext <16 x i1> %is_large to <16 x i32>
; CHECK: @llvm.arithmetic.fence
; CHECK: [[STILL]] = and <16 x i32> [[ON]],
; CHECK: or <8 x i32>
; CHECK: icmp ne i8 %{{.+}}, 0
define <16 x i32> @loops(<16 x i32> %start) {
entry:
  br label %loop
loop:
  %on = phi <16 x i1> [ splat (i1 true), %entry ], [ %still, %loop ]
  %x = phi <16 x i32> [ %start, %entry ], [ %half, %loop ]
  %half = lshr <16 x i32> %x, splat (i32 1)
  %is_large = icmp ugt <16 x i32> %half, splat (i32 9)
  %still = and <16 x i1> %on, %is_large
  %bits = bitcast <16 x i1> %still to i16
  %any = icmp ne i16 %bits, 0
  br i1 %any, label %loop, label %end
end:
  ret <16 x i32> %half
}

; CHECK-LABEL: @doubles(
; CHECK: and <8 x i64>
define <8 x double> @doubles(<8 x double> %x, <8 x double> %y) {
  %is_less = fcmp olt <8 x double> %x, %y
  %is_positive = fcmp ogt <8 x double> %x, zeroinitializer
  %both = and <8 x i1> %is_less, %is_positive
  %z = select <8 x i1> %both, <8 x double> %x, <8 x double> %y
  ret <8 x double> %z
}

; One register within one block stays, as do masks of narrow data.
; CHECK-LABEL: @stay(
; CHECK-NOT: sext
define void @stay(ptr %to, <8 x i32> %x, <64 x i8> %bytes) {
  %is_set = icmp ne <8 x i32> %x, zeroinitializer
  %is_clear = xor <8 x i1> %is_set, splat (i1 true)
  store <8 x i1> %is_clear, ptr %to
  %is_letter = icmp ugt <64 x i8> %bytes, splat (i8 64)
  %is_other = xor <64 x i1> %is_letter, splat (i1 true)
  store <64 x i1> %is_other, ptr %to
  ret void
}

; A test that is the same for all lanes is widened before it is spread.
; CHECK-LABEL: @spread(
; CHECK: [[WIDE:%.+]] = sext i1 %is_wanted to i32
; CHECK: insertelement <16 x i32> poison, i32 [[WIDE]]
define <16 x i32> @spread(<16 x i32> %x, i1 %is_wanted) {
  %one = insertelement <16 x i1> poison, i1 %is_wanted, i64 0
  %all = shufflevector <16 x i1> %one, <16 x i1> poison, <16 x i32> zeroinitializer
  %is_set = icmp sgt <16 x i32> %x, splat (i32 5)
  %both = and <16 x i1> %all, %is_set
  %z = select <16 x i1> %both, <16 x i32> %x, <16 x i32> zeroinitializer
  ret <16 x i32> %z
}
