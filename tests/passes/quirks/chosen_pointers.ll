; RUN: kport-opt --passes=choose_between_bytes --targets=spirv %s | FileCheck %s

; CHECK: [[A:%.*]] = getelementptr i8, ptr %a, i64 0
; CHECK-NEXT: [[B:%.*]] = getelementptr i8, ptr %b, i64 0
; CHECK-NEXT: %chosen = select i1 %c, ptr [[A]], ptr [[B]]
; CHECK-NEXT: [[CHOSEN:%.*]] = getelementptr i8, ptr %chosen, i64 0
; CHECK-NEXT: %number = select i1 %c, i32 1, i32 2
; CHECK-NEXT: store i32 %number, ptr [[CHOSEN]]
define void @f(i1 %c, ptr %a, ptr %b) {
  %chosen = select i1 %c, ptr %a, ptr %b
  %number = select i1 %c, i32 1, i32 2
  store i32 %number, ptr %chosen
  ret void
}
