; RUN: kport-opt --passes=union_padding --targets=cuda %s | FileCheck %s
; RUN: kport-opt --passes=union_padding %s | FileCheck %s --check-prefix=HOST

%head = type { i16, i32 }

; CHECK: define { i16, [2 x i8], i32 } @read(
; CHECK: load { i16, [2 x i8], i32 }, ptr
; HOST: define %head @read(
define %head @read(ptr %p) {
  %whole = load %head, ptr %p
  ret %head %whole
}
