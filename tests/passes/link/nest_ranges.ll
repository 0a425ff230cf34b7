; RUN: kport-opt --passes=nest_ranges -x c++ %s | FileCheck %s --implicit-check-not='call void @kp_detail_counts_run'
; RUN: not kport-opt --passes=forget_source,nest_ranges -x c++ %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: nest_ranges expects is_as_written

; Neither the test's name matters, nor where the count lies.
define i1 @any_name(ptr %iterator) {
  call void @kp_detail_counts_run(i64 16)
  ret i1 true
}

; CHECK-LABEL: define void @over_a_range
; CHECK:      body:
; CHECK:        br label %run.next
; CHECK:      run.next:
; CHECK-NEXT:   [[AT:%.*]] = getelementptr inbounds i8, ptr %it, i64 16
; CHECK-NEXT:   [[LEFT:%.*]] = load i64, ptr [[AT]]
; CHECK-NEXT:   [[MORE:%.*]] = icmp ne i64 [[LEFT]], 0
; CHECK-NEXT:   br i1 [[MORE]], label %body, label %run.over, !llvm.loop [[INNER:![0-9]+]]
; CHECK:      run.over:
; CHECK-NEXT:   store i64 0, ptr [[AT]]
; CHECK-NEXT:   br label %head, !llvm.loop [[OUTER:![0-9]+]]
define void @over_a_range() {
  %it = alloca [4 x i64]
  br label %head
head:
  %more = call i1 @any_name(ptr %it)
  br i1 %more, label %body, label %end
body:
  call void @work()
  br label %head, !llvm.loop !0
end:
  ret void
}

; An iteration within a run would skip the call in the head.
; CHECK-LABEL: define void @head_does_more
; CHECK-NOT: run.next
define void @head_does_more() {
  %it = alloca [4 x i64]
  br label %head
head:
  call void @work()
  %more = call i1 @any_name(ptr %it)
  br i1 %more, label %body, label %end
body:
  br label %head
end:
  ret void
}

; CHECK-LABEL: define void @other_test
; CHECK-NOT: run.next
define void @other_test() {
  %it = alloca [4 x i64]
  br label %head
head:
  %more = call i1 @unmarked(ptr %it)
  br i1 %more, label %body, label %end
body:
  br label %head
end:
  ret void
}

declare void @kp_detail_counts_run(i64)
declare i1 @unmarked(ptr)
declare void @work()

; CHECK: [[INNER]] = distinct !{[[INNER]], [[OWN:![0-9]+]], [[ELEMENTS:![0-9]+]]}
; CHECK: [[OWN]] = !{!"llvm.loop.mustprogress"}
; CHECK: [[ELEMENTS]] = !{!"llvm.loop.distribute.enable", i1 false}
; CHECK: [[OUTER]] = distinct !{[[OUTER]], [[ROLLED:![0-9]+]]}
; CHECK: [[ROLLED]] = !{!"llvm.loop.unroll.disable"}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
