; RUN: kport-opt --passes=pin_definitions --kernel=local --kernel=instance --kernel=named --variable=count %s \
; RUN:   | FileCheck %s --implicit-check-not=kp_detail_kernel_

; CHECK: @count.00 = dso_local global i32 0
; CHECK: @other = internal global i32 0
@count = internal global i32 0
@other = internal global i32 0

; A target may mangle a name in its own way, so C++ gives a pointer.
@kp_detail_kernel_named = constant ptr @_ZL5namedv

; CHECK: define dso_local void @local.00()
define internal void @local() {
  ret void
}

; CHECK: define weak_odr void @instance()
define linkonce_odr void @instance() {
  ret void
}

; CHECK: define dso_local void @_ZL5namedv.00()
define internal void @_ZL5namedv() {
  ret void
}

; CHECK: define linkonce_odr void @helper()
define linkonce_odr void @helper() {
  ret void
}
