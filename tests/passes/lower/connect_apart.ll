; RUN: split-file %s %t
; RUN: kport-opt --passes=connect_apart %t/k.ll | FileCheck %t/k.ll
; RUN: kport-opt --passes=connect_apart --check %t/k.ll | FileCheck %t/k.ll --check-prefix=CHECKED
; RUN: not kport-opt --passes=connect_apart %t/unbound.ll 2>&1 | FileCheck %t/unbound.ll

;--- k.ll
; CHECK:      call void @outer(i32 1, ptr %globals)
; CHECK-NEXT: call void @plain()
; CHECKED:    call void @outer(i32 1, ptr %globals, ptr %worker)
define void @kp_general_k(ptr %globals, ptr %worker) {
  call void @kp_detail_bind(ptr %globals, ptr null, i32 0)
  call void @outer(i32 1)
  call void @plain()
  ret void
}

; CHECK:      define void @outer(i32 %0, ptr %1)
; CHECK-NEXT: call void @kp_detail_bind(ptr %1, ptr null, i32 0)
; CHECK-NEXT: call void @inner(ptr %1)
; CHECKED:    call void @inner(ptr %1, ptr %2)
define void @outer(i32 %n) "kport-apart" {
  call void @inner()
  ret void
}

define void @inner() "kport-apart" {
  ret void
}

define void @plain() {
  ret void
}

declare void @kp_detail_bind(ptr, ptr, i32)

;--- unbound.ll
; CHECK: connect_apart expects first_bind != inst_end(f)
define void @k() {
  call void @helper()
  ret void
}

define void @helper() "kport-apart" {
  ret void
}

declare void @kp_detail_bind(ptr, ptr, i32)
