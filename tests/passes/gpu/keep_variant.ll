; DEFINE: %{keep} = kport-opt --passes=keep_variant --targets=spirv --kernel=plain --kernel=lanes,warp %s

; RUN: %{keep} | FileCheck %s --check-prefix=PLAIN --implicit-check-not='define {{.*}}lanes'
; PLAIN: define i32 @kp_simple_plain() {
; PLAIN-NEXT: ret i32 1
; PLAIN: define internal i32 @kp_simple_plain.direct()

; RUN: %{keep} --variant=is_direct | FileCheck %s --check-prefix=DIRECT --implicit-check-not='ret i32 1'
; DIRECT: define i32 @kp_simple_plain() {
; DIRECT-NEXT: ret i32 2
; DIRECT: define void @kp_general_plain()

; RUN: %{keep} --variant=warp,warp_size=16 | FileCheck %s --check-prefix=LANES --implicit-check-not='plain('
; LANES: @kp_simple_lanes() !intel_reqd_sub_group_size [[SIZE:![0-9]+]]
; LANES-NEXT: ret i32 16
; LANES: [[SIZE]] = !{i32 16}

; A kernel that states no size takes 16 and 32.
; RUN: %{keep} --variant=warp,warp_size=64 | FileCheck %s --check-prefix=NONE
; NONE-NOT: _lanes(

; RUN: not %{keep} --kernel=other 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: keep_variant expects find_entry

declare i32 @kp_detail_sub_group_size()

define i32 @kp_simple_plain() {
  ret i32 1
}

define i32 @kp_simple_plain.direct() {
  ret i32 2
}

define void @kp_general_plain() {
  ret void
}

define i32 @kp_simple_lanes() {
  %size = call i32 @kp_detail_sub_group_size()
  ret i32 %size
}

define void @kp_general_lanes() {
  ret void
}
