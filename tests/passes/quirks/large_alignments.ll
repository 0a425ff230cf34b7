; RUN: kport-opt --passes=align_variables --targets=spirv %s | FileCheck %s

; CHECK: %usual = alloca i32, align 16
; CHECK-NEXT: [[ROOM:%.*]] = alloca [17 x i64], align 16
; CHECK-NEXT: [[ADDRESS:%.*]] = ptrtoint ptr [[ROOM]]
; CHECK-NEXT: [[NEGATED:%.*]] = sub i64 0, [[ADDRESS]]
; CHECK-NEXT: [[GAP:%.*]] = and i64 [[NEGATED]], 127
; CHECK-NEXT: [[PLACE:%.*]] = getelementptr inbounds i8, ptr [[ROOM]], i64 [[GAP]]
; CHECK-NEXT: store i32 1, ptr [[PLACE]]
define void @f() {
  %usual = alloca i32, align 16
  %strict = alloca i32, align 128
  call void @llvm.lifetime.start(ptr %strict)
  store i32 1, ptr %strict
  ret void
}
