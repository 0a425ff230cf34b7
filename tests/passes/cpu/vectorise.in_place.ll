; `if (flags[i]) { got = a[i]; a[i] = 0; }`: the load stays ahead of the store, also after LLVM's optimiser.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s
; RUN: kport-opt --passes=aim_at_cpu,vectorise,optimise_for_cpu --vectors=always --targets=x86-64-v4 %s | FileCheck %s --check-prefix=WIDE

; CHECK-LABEL: @kp_simple_takes(
; WIDE-LABEL: @kp_simple_takes(
; CHECK: then.all_on:
; CHECK: %a.all = load <16 x i32>, ptr %a.at.first
; CHECK-NEXT: store <16 x i32> zeroinitializer, ptr %a.at.first
; CHECK: then.any_on:
; CHECK: [[OLD:%.+]] = call <16 x i32> @llvm.masked.load{{.*}}(ptr align 4 [[PLACE:%.+]], <16 x i1> [[MASK:%.+]], <16 x i32> poison)
; CHECK-NEXT: @llvm.masked.store{{.*}}(<16 x i32> zeroinitializer, ptr align 4 [[PLACE]], <16 x i1> [[MASK]])
; CHECK-NEXT: select <16 x i1> [[MASK]], <16 x i32> [[OLD]], <16 x i32> splat (i32 -1)
; WIDE: @llvm.masked.load
; WIDE: @llvm.masked.store
; WIDE-NOT: @llvm.masked.load
; WIDE: ret void
define void @kp_simple_takes(ptr noalias %to, ptr noalias %array, ptr noalias %flags, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %flags, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %a.at = getelementptr inbounds i32, ptr %array, i64 %i
  %a = load i32, ptr %a.at
  store i32 0, ptr %a.at
  br label %join
join:
  %got = phi i32 [ %a, %then ], [ -1, %loop ]
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %got, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
