; RUN: kport-opt --passes=order_shared_arrays %s | FileCheck %s

; CHECK:      @small_table =
; CHECK-NEXT: @large_table =
; CHECK-NEXT: @aligned =
; CHECK-NEXT: @large =
; CHECK-NEXT: @small =
@small = global [2 x i8] undef, section "kp_shared", align 1
@small_table = global i8 0
@large = global [100 x i8] undef, section "kp_shared", align 1
@aligned = global i64 undef, section "kp_shared", align 8
@large_table = global i64 0
