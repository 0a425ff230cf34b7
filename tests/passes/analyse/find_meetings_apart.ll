; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=find_meetings_apart %t/k.cu | FileCheck %t/k.cu --match-full-lines
; RUN: not kport-opt --passes=find_meetings_apart %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.cu
// CHECK: kernel both_arms,rank=3,apart_line=[[#@LINE+3]],is_apart_in_rows
__global__ void both_arms(int *x) {
    if (threadIdx.x % 2)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel by_rows,rank=3,apart_line=[[#@LINE+3]]
__global__ void by_rows(int *x) {
    if (threadIdx.y % 2)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel by_warps,rank=3
__global__ void by_warps(int *x) {
    if (threadIdx.x / 32)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel other_masks,rank=3
__global__ void other_masks(int *x) {
    if (threadIdx.x % 2)
        x[0] = __shfl_sync(0xaaaaaaaa, x[1], 1);
    else
        x[2] = __shfl_sync(0x55555555, x[3], 0) + 1;
}

// Which exit a lane has taken decides.
// CHECK: kernel after_two_exits,rank=3,apart_line={{[0-9]+}},is_apart_in_rows
__global__ void after_two_exits(int *x, int n) {
    int way = 3;
    for (int i = 0;; i++) {
        if (x[i] == threadIdx.x)
            break;
        x[n + i] = 0;
        if (i == n) {
            way = 8;
            break;
        }
    }
    if (x[way])
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

;--- address.ll
; CHECK: find_meetings_apart expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
