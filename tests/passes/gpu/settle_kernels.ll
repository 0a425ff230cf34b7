; DEFINE: %{on} = kport-opt --passes=settle_kernels %t.ll --targets
; Each entry below stands for both of its kernel's.
; RUN: cp %s %t.ll
; RUN: sed -n '/^define .*@kp_simple_/,/^}/s/kp_simple_/kp_general_/; /^define .*@kp_general_/,/^}/p' %s >>%t.ll

declare i32 @kp_detail_takes_rounds()
declare void @kp_detail_meet_block()
declare void @kp_detail_pause()
declare void @kp_detail_resume()
declare i32 @get_local_id() memory(none)
declare i1 @next_round()
declare void @work(i32) memory(none)
declare void @note_way(i32)

; RUN: %{on} spirv --kernel=all_come,barrier | FileCheck %s --check-prefix=DIRECT --implicit-check-not=.direct
; DIRECT-LABEL: @kp_simple_all_come(
; DIRECT-NEXT: start:
; DIRECT-NEXT: call void @note_way(i32 0)
; DIRECT-NEXT: ret void
define void @kp_simple_all_come() {
start:
  call void @kp_detail_resume()
  call void @kp_detail_meet_block()
  call void @kp_detail_pause()
  %in_rounds = call i32 @kp_detail_takes_rounds()
  call void @note_way(i32 %in_rounds)
  ret void
}

; Threads that wait for each other need rounds everywhere but on NVIDIA's cards.
; RUN: %{on} gfx90a --kernel=all_come,may_wait | FileCheck %s --check-prefix=WAITS
; RUN: %{on} sm_70 --kernel=all_come,may_wait | FileCheck %s --check-prefix=DIRECT
; WAITS-LABEL: @kp_simple_all_come(
; WAITS: call void @note_way(i32 1)

; One thread writes and ends, and the others meet. A value that crosses the meeting lives from round to round.
; RUN: %{on} spirv --kernel=one_leaves,barrier | FileCheck %s --check-prefix=ROUNDS --implicit-check-not=.direct
; RUN: %{on} gfx90a --kernel=one_leaves,barrier | FileCheck %s --check-prefix=ROUNDS
; RUN: %{on} sm_70 --kernel=one_leaves,barrier | FileCheck %s --check-prefix=ANYWHERE
; ROUNDS-LABEL: @kp_simple_one_leaves(
; ROUNDS: round:
; ROUNDS: phi i32 [ undef, %start ]
; ROUNDS-NOT: call void @kp_detail
; ROUNDS: call i1 @next_round()
; ANYWHERE-LABEL: @kp_simple_one_leaves(
; ANYWHERE-NOT: {{@next_round|@kp_detail}}
; ANYWHERE: {{^}}}
define void @kp_simple_one_leaves(ptr %x) {
start:
  br label %round

round:
  call void @kp_detail_resume()
  %t = call i32 @get_local_id()
  %is_first = icmp eq i32 %t, 0
  br i1 %is_first, label %leave, label %stay

leave:
  store i8 1, ptr %x
  br label %ended

stay:
  call void @kp_detail_meet_block()
  store i32 %t, ptr %x
  br label %ended

ended:
  call void @kp_detail_pause()
  %in_rounds = call i32 @kp_detail_takes_rounds()
  %is_direct = icmp eq i32 %in_rounds, 0
  br i1 %is_direct, label %end, label %ask

ask:
  %goes_on = call i1 @next_round()
  br i1 %goes_on, label %round, label %end

end:
  ret void
}

; One that only ends needs no rounds on AMD's cards, if no store is moved onto its way out.
; RUN: %{on} gfx90a --kernel=one_ends,barrier | FileCheck %s --check-prefix=HELD
; HELD-LABEL: @kp_simple_one_ends(
; HELD: fence syncscope("wavefront") release
; HELD-NEXT: call void @llvm.amdgcn.wave.barrier()
; HELD-NEXT: br i1 %is_first
define void @kp_simple_one_ends() {
start:
  call void @kp_detail_resume()
  %t = call i32 @get_local_id()
  %is_first = icmp eq i32 %t, 0
  br i1 %is_first, label %ended, label %stay

stay:
  call void @kp_detail_meet_block()
  br label %ended

ended:
  call void @kp_detail_pause()
  ret void
}

; All threads skip it or none, which only PoCL gets wrong.
; RUN: %{on} spirv --kernel=all_may_skip,barrier | FileCheck %s --check-prefix=BOTH
; RUN: %{on} spirv --kernel=all_may_skip,barrier --without-quirk skipped_barriers | FileCheck %s --check-prefix=ONE
; ONE-NOT: .direct
; BOTH-LABEL: @kp_simple_all_may_skip.direct(
; BOTH: call void @note_way(i32 0)
; BOTH-LABEL: @kp_simple_all_may_skip(
; BOTH: load volatile i32
; BOTH: call void @note_way(i32 1)
define void @kp_simple_all_may_skip(i1 %skips) {
start:
  call void @kp_detail_resume()
  br i1 %skips, label %ended, label %stay

stay:
  call void @kp_detail_meet_block()
  br label %ended

ended:
  call void @kp_detail_pause()
  %in_rounds = call i32 @kp_detail_takes_rounds()
  call void @note_way(i32 %in_rounds)
  ret void
}

; A kernel whose threads never meet stays as it is.
; RUN: %{on} spirv --kernel=all_come | FileCheck %s --check-prefix=ALONE
; ALONE-LABEL: @kp_simple_all_come(
; ALONE-NEXT: start:
; ALONE-NEXT: call void @kp_detail_resume()

; RUN: not %{on} spirv --kernel=unmarked,may_wait 2>&1 | FileCheck %s --check-prefix=UNMARKED
; UNMARKED: settle_kernels expects {{.*}}resume_markers
define void @kp_simple_unmarked() {
  call void @kp_detail_meet_block()
  ret void
}
