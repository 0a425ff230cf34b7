; RUN: kport-opt --passes=lower_switches --targets=spirv %s | FileCheck %s --implicit-check-not='switch i32'
; CHECK: icmp eq i32 %n, 7
define void @f(i32 %n) {
  switch i32 %n, label %other [ i32 7, label %seven ]

seven:
  ret void

other:
  ret void
}
