; Each kernel must have a function for a thread, with the parameters of cpu_entry.h.
; RUN: not kport-opt --passes=split_kernels --kernel=absent %s 2>&1 | FileCheck %s
; RUN: not kport-opt --passes=split_kernels --kernel=short %s 2>&1 | FileCheck %s

; CHECK: split_kernels expects f && is_code_of_a_thread
define i1 @kp_split_short(ptr %args, i64 %tx) {
  ret i1 true
}
