; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=read_facts --variable=pointers,holds_pointers --kernel=plain --kernel=meets \
; RUN:   --kernel=waits --kernel=orders --kernel=follows --kernel=misses %t/k.ll | FileCheck %t/k.ll --match-full-lines
; RUN: not kport-opt --passes=read_facts --kernel=huge %t/k.ll 2>&1 | FileCheck %s --check-prefix=HUGE
; HUGE: kernel 'huge' has shared memory of over 1 GiB
; RUN: not kport-opt --passes=read_facts %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
@bytes = global [3 x i8] undef, section "kp_shared", align 1
@too_many = global [2000000000 x i8] undef, section "kp_shared", align 1
@word = global i64 undef, section "kp_shared", align 8
@pointers = global ptr null

; CHECK: kernel plain,rank=1,thread_axes=1
define void @plain(ptr %x) {
  atomicrmw add ptr %x, i32 1 monotonic
  call float @sinf(float 1.0)
  ret void
}

; CHECK: kernel meets,rank=1,static_shared_bytes=16,thread_axes=1,barrier,threads_talk
define void @meets() {
  store i8 0, ptr @bytes
  call void @helper()
  ret void
}

define void @helper() {
  store i64 0, ptr @word
  call void @kp_detail_uses_barrier()
  ret void
}

; CHECK: kernel waits,rank=1,thread_axes=1,wait_line=1,threads_talk,may_wait
define void @waits() {
  call void @kp_detail_let_others_run()
  ret void
}

; CHECK: kernel orders,rank=1,thread_axes=1,threads_talk
define void @orders(ptr %x) {
  store atomic i32 1, ptr %x release, align 4
  ret void
}

; CHECK: kernel follows,rank=1,thread_axes=1,indirect
define void @follows() {
  load ptr, ptr @pointers
  ret void
}

; CHECK: kernel misses,rank=1,thread_axes=1,report
define void @misses() {
  call void @undefined()
  ret void
}

define void @huge() {
  store i8 0, ptr @too_many
  ret void
}

declare float @sinf(float) section "kp_math"
declare void @kp_detail_uses_barrier()
declare void @kp_detail_let_others_run()
declare void @undefined()

;--- address.ll
; CHECK: read_facts expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
