; RUN: split-file %s %t
; RUN: kport-opt --passes='define_arithmetic,cgscc(inline),function(instsimplify)' %t/values.ll | FileCheck %t/values.ll
; RUN: kport-opt --passes='define_arithmetic,cgscc(inline),function(instsimplify)' --targets=gfx90a %t/values.ll | FileCheck %t/values.ll
; RUN: kport-opt --passes=define_arithmetic --targets=gfx90a %t/code.ll | FileCheck %t/code.ll
; RUN: not kport-opt --passes=forget_source,define_arithmetic %t/code.ll 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: define_arithmetic expects is_as_written

;--- values.ll
; CHECK-LABEL: define void @results
; CHECK-NEXT: @divided(i32 -1, i32 7)
; CHECK-NEXT: @divided(i32 -2147483648, i32 0)
; CHECK-NEXT: @divided(i32 -3, i32 -1)
; CHECK-NEXT: @cast(i32 2147483647, i64 10000000000)
; CHECK-NEXT: @cast(i32 -2147483648, i64 0)
; CHECK-NEXT: @cast(i32 0, i64 0)
; CHECK-NEXT: @cast(i32 2, i64 2)
define void @results() {
  call void @divide(i32 7, i32 0)
  call void @divide(i32 -2147483648, i32 -1)
  call void @divide(i32 -7, i32 2)
  call void @convert(float 1.0e10)
  call void @convert(float -1.0e10)
  call void @convert(float 0x7FF8000000000000)
  call void @convert(float 2.5)
  ret void
}

define void @divide(i32 %x, i32 %y) {
  %quotient = sdiv i32 %x, %y
  %rest = srem i32 %x, %y
  call void @divided(i32 %quotient, i32 %rest)
  ret void
}

define void @convert(float %x) {
  %signed = fptosi float %x to i32
  %unsigned = fptoui float %x to i64
  call void @cast(i32 %signed, i64 %unsigned)
  ret void
}

declare void @divided(i32, i32)
declare void @cast(i32, i64)

;--- code.ll
; CHECK-LABEL: @by_constant
; CHECK-NEXT: %r = sdiv i32 %x, 3
define i32 @by_constant(i32 %x) {
  %r = sdiv i32 %x, 3
  ret i32 %r
}

; CHECK-LABEL: @processor_saturates
; CHECK-NEXT: @llvm.fptosi.sat.i32.f32
define i32 @processor_saturates(float %x) {
  %r = fptosi float %x to i32
  ret i32 %r
}

; CHECK-LABEL: @kp_detail_own
; CHECK-NEXT: fptosi float %x
; CHECK-NEXT: %r = sdiv
define i32 @kp_detail_own(float %x, i32 %y) {
  %n = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  %r = sdiv i32 %n, %y
  ret i32 %r
}
