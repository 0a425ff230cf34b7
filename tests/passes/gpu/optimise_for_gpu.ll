; RUN: kport-opt --passes=aim_at_nvidia,optimise_for_gpu --targets=sm_70 %s | FileCheck %s --implicit-check-not=denormal --implicit-check-not=frame-pointer --implicit-check-not=@unused
; CHECK: shl i32 %x, 3

; RUN: not kport-opt --passes=optimise_for_gpu --targets=sm_70 %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: optimise_for_gpu expects u->machine

define internal void @unused() {
  ret void
}

define i32 @f(i32 %x) "frame-pointer"="all" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = mul i32 %x, 8
  ret i32 %product
}
