// Where a block takes its slots from a counter with one atomic.
// RUN: kport-opt --passes=split_kernels -O2 -I %source/include %s | FileCheck %s

// The threads count at block scope. The real counter comes between that and the rest of their branch.
// CHECK-LABEL: define {{.*}} @kp_split_under_a_test(
// CHECK: %slots.before = call i32 @kp_detail_atomic_add_i32(ptr %slots.total, i32 1, i32 0)
// CHECK: [[TOTAL:%.+]] = load i32, ptr %slots.total
// CHECK-NEXT: [[FIRST:%.+]] = call i32 @kp_detail_atomic_add_i32({{.*}} [[TOTAL]], i32 1)
// CHECK-NEXT: store i32 [[FIRST]], ptr %slots.first
// CHECK: load i32, ptr %slots.first
__global__ void under_a_test(int *kept, int *count, const float *x) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (x[i] > 0)
        kept[atomicAdd(count, 1)] = i;
}

// Threads may mean different counters.
// CHECK-LABEL: define {{.*}} @kp_split_by_bins(
// CHECK-NOT: slots.total
// CHECK: {{^}}}
__global__ void by_bins(int *places, int *counts, const int *bin) {
    places[threadIdx.x] = atomicAdd(&counts[bin[threadIdx.x]], 1);
}

// Some threads come more often than others.
// CHECK-LABEL: define {{.*}} @kp_split_in_a_loop(
// CHECK-NOT: slots.total
// CHECK: {{^}}}
__global__ void in_a_loop(int *kept, int *count, const int *wanted) {
    for (int k = 0; k < wanted[threadIdx.x]; k++)
        kept[atomicAdd(count, 1)] = k;
}

// Joined tiles have more threads than a variable has copies.
// CHECK-LABEL: define {{.*}} @kp_split_in_tiles(
// CHECK-NOT: slots.total
// CHECK: {{^}}}
__global__ void in_tiles(int *kept, int *count, int width) {
    kept[atomicAdd(count, 1)] =
        (blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x;
}
