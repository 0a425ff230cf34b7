; Each access asks the checker, through the worker, and goes nowhere if it is refused.
; RUN: kport-opt --passes=add_checks --check %s | FileCheck %s
; RUN: sed s/kp_detail_guard_index/absent/ %s > %t.unguarded.ll
; RUN: not kport-opt --passes=add_checks --check %t.unguarded.ll 2>&1 | FileCheck %s --check-prefix=UNGUARDED
; RUN: sed 's/ptr %worker, ptr %x/i64 %worker, ptr %x/' %s > %t.workerless.ll
; RUN: not kport-opt --passes=add_checks --check %t.workerless.ll 2>&1 | FileCheck %s --check-prefix=WORKERLESS

; UNGUARDED: add_checks expects function_for(module, OP_GUARD_INDEX)
; WORKERLESS: add_checks expects in.worker

define i1 @kp_detail_guard_index(ptr %worker, ptr %site, i64 %index, i64 %extent) {
  ret i1 true
}

declare void @kp_detail_meeting()

; CHECK: c"k.c:7\00"
; CHECK-LABEL: @kp_fiber_k(
define void @kp_fiber_k(ptr %grid, ptr %worker, ptr %x, i64 %i) !dbg !3 {
  %own = alloca i32

  ; The entry's own lines are not checked, nor is what lies plainly inside a variable.
  ; CHECK-NOT: call
  ; CHECK: load ptr, ptr %grid
  ; CHECK-NEXT: store i32 1,
  ; CHECK-NEXT: select i1 true, ptr %own,
  %args = load ptr, ptr %grid, !dbg !5
  store i32 1, ptr %own, !dbg !6

  ; CHECK: call i1 %{{.+}}(ptr %worker, ptr @{{.+}}, ptr %x, ptr %x, i64 4, ptr null)
  ; CHECK: [[FROM:%.+]] = select i1 %{{.+}}, ptr %x, ptr @kp_nowhere.1.4.4
  ; CHECK-NEXT: %value = load i32, ptr [[FROM]]
  %value = load i32, ptr %x, !dbg !6

  ; A subscript must stay within its row, and the checker sees the value that is stored.
  ; CHECK: store i32 %value, ptr [[SHOWN:%.+]], align 1
  ; CHECK: call i1 @kp_detail_guard_index(ptr %worker, ptr @{{.+}}, i64 %i, i64 0)
  ; CHECK: call i1 %{{.+}}(ptr %worker, {{.*}}, ptr %cell, i64 %{{.+}}, ptr [[SHOWN]])
  ; CHECK: select i1 %{{.+}}, ptr %cell, ptr @kp_nowhere.0.4.4
  %cell = getelementptr [8 x i32], ptr %x, i64 0, i64 %i
  store i32 %value, ptr %cell, !dbg !6

  ; A fill that is refused gets no length.
  ; CHECK: [[LENGTH:%.+]] = select i1 %{{.+}}, i64 %i, i64 0
  ; CHECK-NEXT: @llvm.memset.p0.i64(ptr %x, i8 0, i64 [[LENGTH]],
  call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 %i, i1 false), !dbg !6

  ; CHECK: call i1 %{{.+}}(ptr %worker, ptr @{{.+}}, ptr null, ptr null, i64 0, ptr null)
  ; CHECK-NEXT: ret void
  call void @kp_detail_meeting(), !dbg !6
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kp_fiber_k", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "k", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 20, scope: !3)
!6 = !DILocation(line: 7, scope: !4, inlinedAt: !5)
