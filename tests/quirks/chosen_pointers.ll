; shrunken_variables hides this fault from every source that we know, so here is what the back end would get.
; FAILS on spirv: error "OpPhi's result type"
; FLAGS: --passes=choose_between_bytes,aim_at_spirv,emit_spirv

define spir_kernel void @k(i32 %n) {
start:
  %skips = icmp eq i32 %n, 0
  br label %before

before:
  %first = phi ptr addrspace(4) [ null, %start ]
  br label %loop

loop:
  %place = phi ptr addrspace(4) [ %first, %before ], [ %next, %latch ]
  br i1 %skips, label %latch, label %read

read:
  %same = phi ptr addrspace(4) [ %place, %loop ]
  %held = load volatile ptr addrspace(4), ptr addrspace(4) %same
  br label %latch

latch:
  %next = phi ptr addrspace(4) [ %same, %read ], [ %place, %loop ]
  br label %loop
}
