; RUN: kport-opt --passes=forget_type_descriptions -x c++ %s | FileCheck %s

; CHECK: @_ZTI5shape = external constant
; CHECK: @_ZTV5shape = constant [3 x ptr] [ptr null, ptr null, ptr @area]
@_ZTI5shape = linkonce_odr constant i64 1
@_ZTV5shape = constant [3 x ptr] [ptr null, ptr @_ZTI5shape, ptr @area]

; CHECK: ret ptr @_ZTI5shape
define ptr @area() {
  ret ptr @_ZTI5shape
}

; CHECK: declare ptr @_ZNKSt9type_info4nameEv(ptr)
define linkonce_odr ptr @_ZNKSt9type_info4nameEv(ptr %this) {
  ret ptr %this
}
