; RUN: kport-opt --passes=truth_tables --targets=gfx950 %s | FileCheck %s

; CHECK: "target-features"="+wavefrontsize64,-bitop3-insts"
define void @f() "target-features"="+wavefrontsize64" {
  ret void
}
