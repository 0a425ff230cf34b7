; A loop of streaming stores gets LLVM's vectors only if they are hidden.
; RUN: kport-opt --passes=hide_streaming_stores %s | FileCheck %s --check-prefix=HIDDEN --implicit-check-not=nontemporal
; RUN: kport-opt --passes=hide_streaming_stores,restore_streaming_stores %s | FileCheck %s
; RUN: kport-opt --passes=aim_at_cpu,hide_streaming_stores,optimise_for_cpu,restore_streaming_stores %s \
; RUN:   | FileCheck %s --check-prefix=OPTIMISED
; RUN: kport-opt --passes=aim_at_cpu,optimise_for_cpu %s | FileCheck %s --check-prefix=UNHIDDEN

; CHECK-LABEL: @row(
; HIDDEN: store float %y, {{.*}} !alias.scope
; CHECK: store float %y, {{.*}} !nontemporal
; CHECK: fence seq_cst
; CHECK-NEXT: ret void
; OPTIMISED: store <8 x float> {{.*}} align 32, !nontemporal
; UNHIDDEN-NOT: store <8 x float>
define void @row(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %x.at
  %y = fneg float %x
  %to.at = getelementptr inbounds float, ptr %to, i64 %i
  store float %y, ptr %to.at, !nontemporal !1
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A vector streams only if its address turns out to be aligned.
; CHECK-LABEL: @vector(
; CHECK: and i64 %{{.+}}, 15
; CHECK: {{^}}unaligned{{.*}}:
; CHECK-NEXT: store volatile <4 x i32> %x, ptr %to, align 1{{$}}
; CHECK: {{^}}aligned{{.*}}:
; CHECK-NEXT: store <4 x i32> %x, ptr %to, align 16, !nontemporal
define void @vector(ptr %to, <4 x i32> %x) {
  store <4 x i32> %x, ptr %to, align 4, !nontemporal !1
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: store i32 1, ptr %to, align 4{{$}}
; CHECK-NEXT: ret void
define void @plain(ptr %to) {
  store i32 1, ptr %to
  ret void
}

!0 = distinct !{!0}
!1 = !{i32 1}
