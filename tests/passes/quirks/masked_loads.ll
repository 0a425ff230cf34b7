; RUN: kport-opt --passes=masked_loads %s | FileCheck %s

; The select is folded into the load where that stands.
; CHECK-LABEL: @store_in_between
; CHECK-NEXT: %old = {{.*}} %mask, <4 x i32> %other)
; CHECK-NEXT: store
; CHECK-NEXT: ret <4 x i32> %old
define <4 x i32> @store_in_between(ptr %p, <4 x i1> %mask, <4 x i32> %other) {
  %old = call <4 x i32> @llvm.masked.load(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  store <4 x i32> zeroinitializer, ptr %p
  %result = select <4 x i1> %mask, <4 x i32> %old, <4 x i32> %other
  ret <4 x i32> %result
}

; CHECK-LABEL: @fallback_made_later
; CHECK-NEXT: %old = {{.*}} poison)
; CHECK-NEXT: %later = add
; CHECK-NEXT: %result = select
define <4 x i32> @fallback_made_later(ptr %p, <4 x i1> %mask, <4 x i32> %other) {
  %old = call <4 x i32> @llvm.masked.load(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  %later = add <4 x i32> %other, %other
  %result = select <4 x i1> %mask, <4 x i32> %old, <4 x i32> %later
  ret <4 x i32> %result
}
