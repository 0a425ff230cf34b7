; RUN: kport-opt --passes=make_sort_iterative -x c++ %s | FileCheck %s

; CHECK-LABEL: define void @_ZSt16__introsort_loopIPilEvT_
; CHECK-NOT:  __introsort_loop
; CHECK:      call void @heapsort(
; CHECK-NEXT: ret void
define void @_ZSt16__introsort_loopIPilEvT_(ptr %first, i64 noundef %depth, i64 %comparison) {
  %is_deep = icmp eq i64 %depth, 0
  br i1 %is_deep, label %heap, label %deeper
deeper:
  call void @_ZSt16__introsort_loopIPilEvT_(ptr %first, i64 %depth, i64 %comparison)
  ret void
heap:
  call void @heapsort(ptr %first, i64 %comparison)
  ret void
}

; CHECK-LABEL: define void @own_sort
; CHECK-NEXT: call void @own_sort(i64 %depth)
define void @own_sort(i64 noundef %depth) {
  call void @own_sort(i64 %depth)
  ret void
}

declare void @heapsort(ptr, i64)
