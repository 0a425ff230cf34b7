; RUN: kport-opt --passes=funnel_shifts %s | FileCheck %s

; CHECK-LABEL: @lanes
; CHECK: %[[DISTANCE:.*]] = urem <2 x i32> %count, splat (i32 32)
; CHECK: %[[STAYS:.*]] = icmp eq <2 x i32> %[[DISTANCE]], zeroinitializer
; CHECK: select <2 x i1> %[[STAYS]], <2 x i32> %low,
define <2 x i32> @lanes(<2 x i32> %high, <2 x i32> %low, <2 x i32> %count) {
  %result = call <2 x i32> @llvm.fshr(<2 x i32> %high, <2 x i32> %low, <2 x i32> %count)
  ret <2 x i32> %result
}

; CHECK-LABEL: @scalar
; CHECK-NEXT: %result = call
; CHECK-NEXT: ret i32 %result
define i32 @scalar(i32 %x, i32 %count) {
  %result = call i32 @llvm.fshl(i32 0, i32 %x, i32 %count)
  ret i32 %result
}
