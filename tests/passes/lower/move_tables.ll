; What has moved counts as a variable.
; RUN: split-file %s %t
; RUN: kport-opt --passes=move_tables --facts --kernel=k --variable=count,size=4 --targets=gfx90a %t/k.ll \
; RUN:   | FileCheck %s --check-prefix=GPU --match-full-lines --implicit-check-not=variable
; GPU:      variable count,size=4
; GPU-NEXT: variable large,offset=16,size=20000
; GPU-NEXT: variable names,offset=20024,size=8
; GPU-NEXT: variable places,offset=20040,size=8
; GPU-NEXT: variable name,offset=20049,size=2

; RUN: kport-opt --passes=move_tables --facts --kernel=k --variable=count,size=4 %t/k.ll \
; RUN:   | FileCheck %s --check-prefix=CPU --match-full-lines --implicit-check-not=variable
; CPU:      variable count,size=4
; CPU-NEXT: variable places,offset=8,size=8

; RUN: not kport-opt --passes=move_tables --kernel=k --targets=gfx90a %t/host.ll 2>&1 | FileCheck %t/host.ll

; RUN: not kport-opt --passes=move_tables --variable=count,size=4 --variable=other,size=4 %t/k.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=OVERLAP
; OVERLAP: move_tables expects v->spec.offset >= start

;--- k.ll
@count = global i32 0
@small = constant [4 x i8] c"abcd"
@large = constant [20000 x i8] zeroinitializer
@unused = constant [20000 x i8] zeroinitializer
@name = constant [2 x i8] c"a\00"
@names = constant ptr @name
@places = constant ptr @count

define void @kp_general_k() {
  load i8, ptr @small
  load i8, ptr @large
  load ptr, ptr @names
  load ptr, ptr @places
  ret void
}

;--- host.ll
; CHECK: error: on hip a table holds the address of 'on_the_host', which lives on the host
@on_the_host = global i32 0
@table = constant ptr @on_the_host

define void @kp_general_k() {
  load ptr, ptr @table
  ret void
}
