; Each of these passes runs the quirks of its own list that are on.
; RUN: kport-opt --targets=spirv --passes=mend_source %s | FileCheck %s --check-prefix=SOURCE --implicit-check-not=get_local_size
; RUN: kport-opt --targets=spirv --passes=spare_runtimes %s | FileCheck %s --check-prefix=RUNTIMES --implicit-check-not=fcmp
; RUN: kport-opt --targets=spirv --passes=spare_spirv %s | FileCheck %s --check-prefix=SPIRV --implicit-check-not=fcmp
; RUN: kport-opt --targets=spirv --passes=mend_source --without-quirk infinite_differences %s | FileCheck %s --check-prefix=OFF
; RUN: not kport-opt --passes=mend_source --without-quirk stray_ones %s 2>&1 | FileCheck %s --check-prefix=PLUGIN

; SOURCE: fcmp oeq
; RUNTIMES: xor i64 %at
; SPIRV: getelementptr i8, ptr %variable, i64 0
; OFF-NOT: fcmp
; PLUGIN: run the program with KPORT_WITHOUT_QUIRK=stray_ones
define void @f(ptr %variable, i64 %j, double %x) {
  %ring = load ptr, ptr %variable
  %fivefold = mul i64 %j, 5
  %at = and i64 %fivefold, 63
  %cell = getelementptr double, ptr %ring, i64 %at
  %difference = call double @fdim(double %x, double %x)
  store double %difference, ptr %cell
  ret void
}
declare double @fdim(double, double)
