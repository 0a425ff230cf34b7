; RUN: kport-opt --passes=respell_loop_hints %s | FileCheck %s --implicit-check-not=unroll_and_jam

; Both ways back of the first loop still name one loop.
; CHECK: label %elements, label %again, !llvm.loop [[ELEMENTS:![0-9]+]]
; CHECK: label %elements, label %scalar, !llvm.loop [[ELEMENTS]]
; CHECK: label %scalar, label %own, !llvm.loop [[SCALAR:![0-9]+]]
; CHECK: label %own, label %end, !llvm.loop [[OWN:![0-9]+]]
define void @f(i1 %c) {
  br label %elements
elements:
  br i1 %c, label %elements, label %again, !llvm.loop !0
again:
  br i1 %c, label %elements, label %scalar, !llvm.loop !0
scalar:
  br i1 %c, label %scalar, label %own, !llvm.loop !1
own:
  br i1 %c, label %own, label %end, !llvm.loop !2
end:
  ret void
}

; CHECK:      [[ELEMENTS]] = distinct !{[[ELEMENTS]], !{{[0-9]+}}}
; CHECK-NEXT: !"llvm.loop.distribute.enable", i1 false
; CHECK-NEXT: [[SCALAR]] = distinct !{[[SCALAR]], [[ROLLED:![0-9]+]], !{{[0-9]+}}, !{{[0-9]+}}}
; CHECK-NEXT: [[ROLLED]] = !{!"llvm.loop.unroll.disable"}
; CHECK-NEXT: !"llvm.loop.vectorize.width", i32 1
; CHECK-NEXT: !"llvm.loop.interleave.count", i32 1
; CHECK-NEXT: [[OWN]] = distinct !{[[OWN]], [[ROLLED]]}
!0 = distinct !{!0, !3}
!1 = distinct !{!1, !3, !4}
!2 = distinct !{!2, !4}
!3 = !{!"llvm.loop.unroll_and_jam.disable"}
!4 = !{!"llvm.loop.unroll.disable"}
