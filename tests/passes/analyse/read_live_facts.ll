; RUN: kport-opt --facts --passes=read_live_facts -x cuda --kernel=doubles,rank=3 --kernel=numbers,rank=3 \
; RUN:   --kernel=rows,rank=3 --kernel=blocks,rank=3 %s | FileCheck %s --match-full-lines
; RUN: kport-opt --facts --passes=read_live_facts --kernel=blocks,rank=3 %s | FileCheck %s --check-prefix=IN-C
; IN-C: kernel blocks,rank=3,thread_axes=3
; RUN: not kport-opt --passes=read_live_facts --kernel=inlined %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: read_live_facts expects find_kernel

; CHECK: kernel doubles,rank=3,thread_axes=1,double
define void @doubles(ptr %x) {
  store <2 x double> zeroinitializer, ptr %x
  ret void
}

; CHECK: kernel numbers,rank=3,thread_axes=1,indirect
define void @numbers(i64 %n) {
  inttoptr i64 %n to ptr
  ret void
}

; KP_BLOCK_THREADS is 3, and KP_GRID_BLOCKS 0.
; CHECK: kernel rows,rank=3,thread_axes=2
define void @rows() {
  call i64 @kp_detail_index_along(i32 3, i32 1)
  ret void
}

; CHECK: kernel blocks,rank=3,thread_axes=1
define void @blocks() {
  call i64 @kp_detail_index_along(i32 0, i32 2)
  ret void
}

declare i64 @kp_detail_index_along(i32, i32)
