; The conversions stay calls until the level is known.
; RUN: kport-opt '--passes=hold_halves,cgscc(inline),convert_halves' --targets=x86-64-v3 %s | FileCheck %s --check-prefix=NEW
; RUN: kport-opt '--passes=hold_halves,cgscc(inline),convert_halves' --targets=x86-64 %s | FileCheck %s --check-prefix=OLD

define internal float @kp_detail_widen_half(i16 %bits) alwaysinline {
  %wide = uitofp i16 %bits to float
  ret float %wide
}

define internal i16 @kp_detail_narrow_half(float %x) alwaysinline {
  %bits = fptoui float %x to i16
  ret i16 %bits
}

; NEW-LABEL: @k(
; NEW: fpext half
; NEW: fptrunc float {{.*}} to half
; A NaN has the bits that it has at the other levels.
; NEW: or i16 %{{.+}}, 32256
; OLD-LABEL: @k(
; OLD-NEXT: uitofp
; OLD-NEXT: fmul
; OLD-NEXT: fptoui
define i16 @k(i16 %bits) {
  %x = call float @kp_detail_widen_half(i16 %bits)
  %y = fmul float %x, 3.0
  %result = call i16 @kp_detail_narrow_half(float %y)
  ret i16 %result
}
