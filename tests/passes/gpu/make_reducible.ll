; RUN: kport-opt --passes=make_reducible --targets=spirv %s | FileCheck %s

; CHECK-LABEL: @two_entries(
; CHECK-NOT: switch
; CHECK: irr.guard:
; CHECK-NEXT: phi i32 {{.*}}[ %next,
define void @two_entries(i32 %way) {
start:
  switch i32 %way, label %second [ i32 0, label %first ]

first:
  br label %second

second:
  %n = phi i32 [ 0, %start ], [ 1, %first ], [ %next, %second ]
  %next = add i32 %n, 1
  %goes_back = icmp eq i32 %next, 9
  br i1 %goes_back, label %first, label %second
}

; CHECK-LABEL: @one_entry(
; CHECK: switch
; CHECK-NOT: irr.guard
define void @one_entry(i32 %way) {
start:
  br label %loop

loop:
  switch i32 %way, label %loop [ i32 0, label %end ]

end:
  ret void
}
