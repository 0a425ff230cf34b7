; RUN: kport-opt --passes=normalise_cpp -x c++ %s | FileCheck %s --implicit-check-not=comdat --implicit-check-not=no-builtins
; RUN: kport-opt --passes=normalise_cpp -x c++ --targets=gfx90a %s | FileCheck %s --check-prefixes=CHECK,GPU

$_Z6helperv = comdat any

; CHECK: define internal void @kp_sync_block(
define internal void @_ZL13kp_sync_blockP13kp_detail_acc(ptr %acc) {
  ret void
}

; CHECK: declare i64 @kp_detail_site()
declare i64 @_Z14kp_detail_sitev()

; These are the source's own, and other sources know them by these symbols.
; CHECK: declare void @_Z7kp_minev()
; CHECK: define linkonce_odr void @_Z6helperv()
declare void @_Z7kp_minev()

define linkonce_odr void @_Z6helperv() comdat {
  ret void
}

; GPU: attributes #0 = { "no-builtins" }
