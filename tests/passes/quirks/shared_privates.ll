; RUN: kport-opt --passes=shared_privates --targets=spirv %s | FileCheck %s

; CHECK-LABEL: @known_answer
; CHECK: ret i1 false
define i1 @known_answer() {
  %own = alloca i32
  %is_null = icmp eq ptr %own, null
  ret i1 %is_null
}

; CHECK-LABEL: @through_memory
; CHECK: store volatile ptr %own, ptr %[[SLOT:[0-9]+]]
; CHECK: %[[NUMBER:.*]] = load volatile i64, ptr %[[SLOT]]
; CHECK: ret i64 %[[NUMBER]]
define i64 @through_memory() {
  %own = alloca i32
  %number = ptrtoint ptr %own to i64
  ret i64 %number
}

; CHECK-LABEL: @device_memory
; CHECK-NEXT: ptrtoint
define i64 @device_memory(ptr addrspace(1) %p) {
  %number = ptrtoint ptr addrspace(1) %p to i64
  ret i64 %number
}
