// A struct that is taken by value and indexed is read where it lies, unless the thread changes it.
// RUN: kport-opt --passes=split_kernels -O2 -I %source/include %s | FileCheck %s

struct shape {
    long sizes[25];
    int rank;
};

static __device__ long size_of(shape of, int axis) {
    return of.sizes[axis];
}

// CHECK-LABEL: define {{.*}} @kp_split_reads(
// CHECK-NOT: alloca
// CHECK: {{^}}}
__global__ void reads(long *x, shape s) {
    x[threadIdx.x] = size_of(s, threadIdx.x % s.rank);
}

// CHECK-LABEL: define {{.*}} @kp_split_writes(
// CHECK: alloca
// CHECK: {{^}}}
__global__ void writes(long *x, shape s) {
    s.sizes[x[0]] = threadIdx.x;
    x[1 + threadIdx.x] = s.sizes[threadIdx.x % s.rank];
}
