; RUN: split-file %s %t
; RUN: kport-opt --passes=pause_in_all_waits %t/loops.ll --kernel=flag --kernel=lock --kernel=retry \
; RUN:   --kernel=search --kernel=tickets --kernel=plain | FileCheck %t/loops.ll
; RUN: kport-opt --passes=pause_in_waits %t/loops.ll --kernel=flag --kernel=lock,may_wait | FileCheck %s --check-prefix=KNOWN
; KNOWN-NOT: let_others_run
; KNOWN:     define void @lock
; KNOWN:     call void @kp_detail_let_others_run
; RUN: not kport-opt --passes=pause_in_waits --kernel=k,may_wait %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- loops.ll
; Only the way back pauses.
; CHECK-LABEL: define void @flag
; CHECK:      br i1 %is_set, label %end, label %[[BACK:.*]]
; CHECK:      [[BACK]]:
; CHECK-NEXT: [[ACC:%.*]] = call ptr @kp_detail_current()
; CHECK-NEXT: call void @kp_detail_let_others_run(ptr [[ACC]], i32 0)
; CHECK-NEXT: br label %loop
define void @flag(ptr %flag) {
  br label %loop
loop:
  %seen = load volatile i32, ptr %flag
  %is_set = icmp ne i32 %seen, 0
  br i1 %is_set, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: define void @lock
; CHECK: call void @kp_detail_let_others_run(ptr %{{.*}}, i32 1)
define void @lock(ptr %lock) {
  br label %loop
loop:
  %both = cmpxchg ptr %lock, i32 0, i32 1 monotonic monotonic
  %is_taken = extractvalue { i32, i1 } %both, 1
  br i1 %is_taken, label %end, label %loop
end:
  ret void
}

; None of the rest needs another thread to end.
; CHECK-LABEL: define void @retry
; CHECK-NOT: call void @kp_detail_let_others_run
define void @retry(ptr %x) {
start:
  %first = load i32, ptr %x
  br label %loop
loop:
  %old = phi i32 [ %first, %start ], [ %seen, %loop ]
  %new = mul i32 %old, 3
  %both = cmpxchg ptr %x, i32 %old, i32 %new monotonic monotonic
  %seen = extractvalue { i32, i1 } %both, 0
  %is_done = extractvalue { i32, i1 } %both, 1
  br i1 %is_done, label %end, label %loop
end:
  ret void
}

define void @search(ptr %stop, ptr %x, i64 %n) {
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %work ]
  %seen = load volatile i1, ptr %stop
  br i1 %seen, label %end, label %work
work:
  %at = getelementptr i64, ptr %x, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @tickets(ptr %count, i32 %n) {
  br label %loop
loop:
  %ticket = atomicrmw add ptr %count, i32 1 monotonic
  %more = icmp slt i32 %ticket, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @plain(ptr %x) {
  br label %loop
loop:
  %seen = load i1, ptr %x
  br i1 %seen, label %end, label %loop
end:
  ret void
}

;--- address.ll
; CHECK: pause_in_waits expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
