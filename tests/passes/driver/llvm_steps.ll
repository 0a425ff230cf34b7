; The steps that are LLVM's own passes.
; RUN: kport-opt --passes=drop_unused %s | FileCheck %s --check-prefix=DROP
; DROP-NOT: @unused
; DROP: define internal i32 @twice
; DROP-NOT: @unused

; RUN: sed 's/alloca i32/&, addrspace(5)/; s/ptr %%variable/ptr addrspace(5) %%variable/' %s > %t.ll
; RUN: kport-opt --passes=keep_in_registers --targets=gfx90a %t.ll | FileCheck %s --check-prefix=KEEP
; KEEP-LABEL: @entry(
; KEEP-NEXT: %result = call i32 @twice(i32 %x)

; RUN: kport-opt --passes=strip --targets=spirv %s | FileCheck %s --check-prefix=STRIP
; STRIP: define i32 @entry(i32 %0)
; STRIP-NOT: sub

; The SPIR-V back end gets no vectors, and none of InstCombine's forms, such as a shift for this product.
; RUN: kport-opt --passes=tidy_for_spirv --targets=spirv %s | FileCheck %s --check-prefix=TIDY
; TIDY-LABEL: @entry(
; TIDY-NEXT: mul i32 %x, 2
; TIDY-NEXT: ret
; TIDY-LABEL: @copy(
; TIDY-COUNT-2: load i32
; TIDY-COUNT-2: store i32

define internal void @unused() {
  ret void
}

define internal i32 @twice(i32 %x) {
  %product = mul i32 %x, 2
  ret i32 %product
}

define i32 @entry(i32 %x) {
  %variable = alloca i32
  store i32 %x, ptr %variable
  %read = load i32, ptr %variable
  %result = call i32 @twice(i32 %read)
  %dead = sub i32 %x, 1
  ret i32 %result
}

define void @copy(ptr %to, ptr %from) {
  %pair = load <2 x i32>, ptr %from
  store <2 x i32> %pair, ptr %to
  ret void
}
