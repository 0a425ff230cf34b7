; RUN: not kport-opt --passes=refuse_lost_values --kernel=in_helper %s 2>&1 | FileCheck %s
; RUN: not kport-opt --passes=refuse_lost_values --kernel=in_vector %s 2>&1 | FileCheck %s
; CHECK: error: clang gives no value to a constant here

; RUN: kport-opt --passes=refuse_lost_values --kernel=never_runs --kernel=builds_vector %s
; RUN: not kport-opt --passes=forget_source,refuse_lost_values %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: refuse_lost_values expects is_as_written

define i32 @helper() {
  ret i32 poison
}

define void @in_helper() {
  call i32 @helper()
  ret void
}

define void @in_vector(ptr %x) {
  store <2 x i32> <i32 1, i32 poison>, ptr %x
  ret void
}

define i32 @never_runs(ptr %x) {
start:
  br i1 false, label %dead, label %end
dead:
  store i32 poison, ptr %x
  br label %end
end:
  %r = phi i32 [ poison, %dead ], [ 1, %start ]
  ret i32 %r
}

define void @builds_vector(i32 %x) {
  insertelement <2 x i32> poison, i32 %x, i32 0
  ret void
}
