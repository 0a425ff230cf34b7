; RUN: kport-opt --passes=zero_unset_values --targets=spirv %s | FileCheck %s

; A null would hide where a pointer points on the other way.
; CHECK:      %number = phi i32 [ 0, %start ], [ %n, %set ]
; CHECK-NEXT: %pointer = phi ptr [ undef, %start ], [ %x, %set ]
; CHECK-NEXT: %tested = phi ptr [ null, %start ], [ %x, %set ]
; CHECK-NEXT: freeze ptr %tested
; CHECK-NEXT: freeze i32 0
define void @k(i1 %c, i32 %n, ptr %x) {
start:
  br i1 %c, label %set, label %end
set:
  br label %end
end:
  %number = phi i32 [ undef, %start ], [ %n, %set ]
  %pointer = phi ptr [ undef, %start ], [ %x, %set ]
  %tested = phi ptr [ undef, %start ], [ %x, %set ]
  freeze ptr %tested
  freeze i32 poison
  ret void
}
