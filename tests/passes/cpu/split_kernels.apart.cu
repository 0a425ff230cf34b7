// The lanes of one mask meet in both arms of a branch, which no vector can do.
// RUN: kport-opt --passes=split_kernels -I %source/include %s 2>&1 >%t.ll | FileCheck %s
// CHECK: 'apart' may run on fibers{{.*}}: the other lanes of this mask may be on the other side of a branch
__global__ void apart(int *x) {
    if (x[threadIdx.x] & 1)
        x[threadIdx.x] = __shfl_sync(~0U, 1, 0);
    else
        x[threadIdx.x + 32] = __shfl_sync(~0U, 2, 1);
}
