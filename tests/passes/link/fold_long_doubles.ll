; RUN: kport-opt --passes=fold_long_doubles %s | FileCheck %s

; CHECK-LABEL: @constant
; CHECK-NEXT: ret double 2.0
define double @constant() {
  %sum = fadd x86_fp80 0xK3FFF8000000000000000, 0xK3FFF8000000000000000
  %r = fptrunc x86_fp80 %sum to double
  ret double %r
}

; CHECK-LABEL: @other_type
; CHECK-NEXT: fadd double
define double @other_type() {
  %r = fadd double 1.0, 1.0
  ret double %r
}

; CHECK-LABEL: @takes_one(x86_fp80 %x) #0
; CHECK-NEXT: fptrunc x86_fp80 %x
; CHECK: #0 = { alwaysinline }
define double @takes_one(x86_fp80 %x) noinline optnone {
  %r = fptrunc x86_fp80 %x to double
  ret double %r
}
