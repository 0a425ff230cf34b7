; RUN: kport-opt --passes=forget_source %s | FileCheck %s --implicit-check-not=@llvm. --implicit-check-not='module asm'

; CHECK: source_filename = "kport"
source_filename = "/home/someone/saxpy.c"
module asm ".globl for_the_host"

; CHECK: @table = constant
@table = constant i32 1
@llvm.used = appending global [1 x ptr] [ptr @table], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

; CHECK: define void @start()
define void @start() {
  ret void
}
