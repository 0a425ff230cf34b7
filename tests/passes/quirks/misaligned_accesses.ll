; RUN: kport-opt --passes=split_misaligned_accesses,keep_in_registers --targets=gfx90a %s | FileCheck %s --implicit-check-not=alloca

; CHECK-COUNT-4: load volatile i16
; CHECK: store i64 {{.*}}, ptr %to, align 4
; CHECK-COUNT-4: store i8
; CHECK-NEXT: ret
define void @f(ptr %to, ptr %from, float %real) {
  %wide = load volatile i64, ptr %from, align 2
  store i64 %wide, ptr %to, align 4
  store float %real, ptr %to, align 1
  ret void
}
