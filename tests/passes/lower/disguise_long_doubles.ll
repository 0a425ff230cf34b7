; RUN: kport-opt --passes=disguise_long_doubles --targets=gfx90a --kernel=copies %s | FileCheck %s
; RUN: not kport-opt --passes=disguise_long_doubles --targets=gfx90a --kernel=computes %s 2>&1 | FileCheck %s --check-prefix=EARLY
; EARLY: disguise_long_doubles expects !computes_with_long_double

; The bits of 1.0 stay.
; CHECK: @table = constant { i8, <2 x i64> } { i8 7, <2 x i64> <i64 -9223372036854775808, i64 16383> }
@table = constant { i8, x86_fp80 } { i8 7, x86_fp80 0xK3FFF8000000000000000 }

; CHECK-LABEL: @kp_general_copies
; CHECK-NEXT: getelementptr { i8, <2 x i64> }, ptr @table
; CHECK-NEXT: load <2 x i64>
; CHECK-NEXT: call void @put(ptr %x, <2 x i64> %value)
define void @kp_general_copies(ptr %x) {
  %at = getelementptr { i8, x86_fp80 }, ptr @table, i32 0, i32 1
  %value = load x86_fp80, ptr %at, align 16
  call void @put(ptr %x, x86_fp80 %value)
  ret void
}

; CHECK-LABEL: define void @put(ptr %0, <2 x i64> %1)
; CHECK-NEXT: store <2 x i64> %1
define void @put(ptr %x, x86_fp80 %value) {
  store x86_fp80 %value, ptr %x, align 16
  ret void
}

; CHECK-LABEL: @kp_general_computes(x86_fp80 %x)
define void @kp_general_computes(x86_fp80 %x) {
  fadd x86_fp80 %x, %x
  ret void
}
