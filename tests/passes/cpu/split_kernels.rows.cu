// How the rows of a kernel without barriers lie.
// RUN: kport-opt '--passes=split_kernels,function(sccp,simplifycfg)' -O2 -I %source/include %s > %t.ll
// RUN: FileCheck %s < %t.ll

// Its blocks join, whatever their size.
// CHECK-LABEL: define {{.*}} @kp_general_joined(
// CHECK: udiv i32 1024,
// CHECK: call {{.*}} @kp_split_joined(
__global__ void joined(float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = 1;
}

// Only if they have the size that is written.
// CHECK-LABEL: define {{.*}} @kp_general_written(
// CHECK: icmp eq i64 {{48, %.+|%.+, 48}}
// CHECK: call {{.*}} @kp_split_written(
__global__ void written(float *x) {
    x[blockIdx.x * 48 + threadIdx.x] = 1;
}

// It can tell one block from the next.
// CHECK-LABEL: define {{.*}} @kp_general_alone(
// CHECK-NOT: udiv i32 1024,
// CHECK: call {{.*}} @kp_split_alone(
__global__ void alone(float *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
}

// The iterations that all threads have run around the loop over threads.
// CHECK-LABEL: define {{.*}} @kp_split_strides(
// CHECK: %sweep = phi
// CHECK: !{!"kport.sweeps"}
__global__ void strides(float *x, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        x[i] = 1;
}

// What later sweeps read is fetched ahead, unless it is in shared memory.
// RUN: FileCheck %s --check-prefix=AHEAD < %t.ll
// AHEAD-LABEL: define {{.*}} @kp_split_leaps(
// AHEAD: call void @llvm.prefetch
__global__ void leaps(float *x, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        x[i] += 1;
}

// AHEAD-LABEL: define {{.*}} @kp_split_steps(
// AHEAD-NOT: @llvm.prefetch
// AHEAD: %sweep = phi
// AHEAD-NOT: @llvm.prefetch
// AHEAD: {{^}}}
__global__ void steps(float *x, int n) {
    extern __shared__ float own[];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        x[blockIdx.x * n + i] = own[i];
}
