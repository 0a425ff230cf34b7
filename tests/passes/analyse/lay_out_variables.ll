; Zeros at the end of a first value are not stored.
; RUN: kport-opt --facts --passes=lay_out_variables --variable=byte --variable=words --variable=aligned --variable=built %s \
; RUN:   | FileCheck %s --match-full-lines
; CHECK:      variable byte,size=1
; CHECK-NEXT: variable words,offset=16,size=12,initial_size=5,is_read_only
; CHECK-NEXT: variable aligned,offset=64,size=4,initial_size=1
; CHECK-NEXT: variable built,offset=80,size=4

; RUN: not kport-opt --passes=lay_out_variables --variable=elsewhere --variable=pointer --variable=huge --variable=dynamic %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=WRONG
; WRONG: device variable 'dynamic' has a dynamic initialiser
; WRONG: 'elsewhere' is not defined here
; WRONG: 'pointer' holds the address of 'byte', which lives on the host
; WRONG: device variables take at most 1 GiB

; RUN: not kport-opt --passes=forget_source,lay_out_variables %s 2>&1 | FileCheck %s --check-prefix=LATE
; LATE: lay_out_variables expects is_as_written

@byte = global i8 0
@words = constant [3 x i32] [i32 1, i32 2, i32 0]
@aligned = global i32 1, align 64
@built = global i32 0
@elsewhere = external global i32
@pointer = global ptr @byte
@huge = global [2000000000 x i8] zeroinitializer
@dynamic = global i32 0

define void @__cxx_global_var_init() {
  call void @does_nothing(ptr @built)
  ret void
}

define void @__cxx_global_var_init.1() {
  call void @sets(ptr @dynamic)
  ret void
}

define void @does_nothing(ptr %this) {
  %held = alloca ptr
  store ptr %this, ptr %held
  ret void
}

define void @sets(ptr %this) {
  store i32 1, ptr %this
  ret void
}
