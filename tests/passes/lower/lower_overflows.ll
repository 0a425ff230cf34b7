; RUN: split-file %s %t
; RUN: kport-opt --passes=lower_overflows --targets=gfx90a %t/k.ll | FileCheck %s --check-prefix=GPU
; GPU-NOT: call {{.*}}with.overflow
; RUN: kport-opt --passes=lower_overflows %t/k.ll | FileCheck %s --check-prefix=CPU --implicit-check-not='call {{.*}}with.overflow'
; CPU: call { i64, i1 } @llvm.smul.with.overflow.i64
; CPU: call { i8, i1 } @llvm.usub.with.overflow.i8
; RUN: kport-opt --passes='lower_overflows,cgscc(inline),function(instsimplify)' --targets=gfx90a %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=lower_overflows --targets=gfx90a %t/whole.ll 2>&1 | FileCheck %t/whole.ll

;--- k.ll
; CHECK-LABEL: define void @results
; CHECK-NEXT: (i64 -9223372036854775808, i1 false)
; CHECK-NEXT: (i64 -9223372036854775808, i1 true)
; CHECK-NEXT: (i8 0, i1 false)
; CHECK-NEXT: (i8 -1, i1 true)
; CHECK-NEXT: (i65 -18446744073709551615, i1 false)
; CHECK-NEXT: (i65 -2, i1 true)
define void @results() {
  call void @multiply(i64 -4294967296, i64 2147483648)
  call void @multiply(i64 4294967296, i64 2147483648)
  call void @subtract(i8 1, i8 1)
  call void @subtract(i8 1, i8 2)
  call void @mixed(i65 18446744073709551615, i65 -1)
  call void @mixed(i65 18446744073709551615, i65 2)
  ret void
}

define void @multiply(i64 %x, i64 %y) {
  %both = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  %result = extractvalue { i64, i1 } %both, 0
  %is_over = extractvalue { i64, i1 } %both, 1
  call void (...) @use(i64 %result, i1 %is_over)
  ret void
}

define void @subtract(i8 %x, i8 %y) {
  %both = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %result = extractvalue { i8, i1 } %both, 0
  %is_over = extractvalue { i8, i1 } %both, 1
  call void (...) @use(i8 %result, i1 %is_over)
  ret void
}

define void @mixed(i65 %x, i65 %y) {
  %both = call { i65, i1 } @llvm.smul.with.overflow.i65(i65 %x, i65 %y)
  %result = extractvalue { i65, i1 } %both, 0
  %is_over = extractvalue { i65, i1 } %both, 1
  call void (...) @use(i65 %result, i1 %is_over)
  ret void
}

declare void @use(...)

;--- whole.ll
; CHECK: lower_overflows expects isa<ExtractValueInst>(user)
define { i8, i1 } @f(i8 %x) {
  %both = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %x)
  ret { i8, i1 } %both
}
