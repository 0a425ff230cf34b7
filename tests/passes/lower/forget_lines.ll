; RUN: kport-opt --passes=forget_lines --targets=gfx90a %s | FileCheck %s --implicit-check-not='!DI' --implicit-check-not='!dbg'

; CHECK: store i32 1, ptr %x, align 4, !nontemporal
define void @k(ptr %x) !dbg !3 {
  store i32 1, ptr %x, !dbg !5, !nontemporal !{i32 1}
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
