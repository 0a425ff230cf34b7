; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=find_lockstep %t/k.cu | FileCheck %t/k.cu --match-full-lines
; RUN: not kport-opt --passes=find_lockstep %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.cu
// CHECK: kernel old_sum,rank=3,threads,runs_in_step
__global__ void old_sum(int *x) {
    __shared__ volatile int part[64];
    part[threadIdx.x] += part[threadIdx.x + 1];
}

// CHECK: kernel with_fence,rank=3,threads,runs_in_step
__global__ void with_fence(int *x) {
    __shared__ int part[64];
    part[threadIdx.x] = 1;
    __threadfence_block();
    *x = part[threadIdx.x + 1];
}

// CHECK: kernel from_neighbour,rank=3,threads,runs_in_step
__global__ void from_neighbour(volatile int *x) {
    x[threadIdx.x] = x[threadIdx.x + 1];
}

// CHECK: kernel own_element,rank=3,threads
__global__ void own_element(volatile int *x) {
    x[threadIdx.x] += 1;
}

// CHECK: kernel up_a_tree,rank=3,threads
__global__ void up_a_tree(volatile int *parent) {
    int at = threadIdx.x;
    while (at)
        at = parent[at];
    parent[threadIdx.x + 1] = at;
}

;--- address.ll
; CHECK: find_lockstep expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
