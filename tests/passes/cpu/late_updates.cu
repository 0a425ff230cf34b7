// Which atomics wait in the entry's table, and what has them made first.
// RUN: kport-opt --passes=put_off_updates -O2 --vectors=never -I %source/include %s | FileCheck %s
// RUN: kport-opt --passes=mark_late_updates -O2 --vectors=never -I %source/include %s \
// RUN:   | FileCheck %s --check-prefix=MARKS
// MARKS-DAG: "kport-last-update"
// MARKS-DAG: "kport-followed-update"

// CHECK-LABEL: define {{.*}} @kp_general_last(
// CHECK: call void @kp_detail_update_late(
// CHECK-NOT: @kp_detail_mind_updates(
// CHECK: call void @kp_detail_settle_updates(
// CHECK-NEXT: ret void
__global__ void last(float *bins, const int *x) {
    atomicAdd(&bins[x[threadIdx.x]], 1);
}

// CHECK-LABEL: define {{.*}} @kp_general_followed(
// CHECK: call void @kp_detail_update_late(
// CHECK: call void @kp_detail_mind_updates(ptr %late_updates, ptr [[PLACE:%.+]], i64 4)
// CHECK-NEXT: store {{.*}} ptr [[PLACE]]
__global__ void followed(float *bins, float *x) {
    atomicAdd(&bins[threadIdx.x], 1);
    x[threadIdx.x] = 2;
}

// CHECK-LABEL: define {{.*}} @kp_general_fenced(
// CHECK-NOT: late_updates
// CHECK: {{^}}}
__global__ void fenced(float *bins) {
    atomicAdd(&bins[threadIdx.x], 1);
    __threadfence();
}

// Shared memory would be another block's by then.
// CHECK-LABEL: define {{.*}} @kp_general_perhaps_shared(
// CHECK-NOT: late_updates
// CHECK: {{^}}}
__global__ void perhaps_shared(float *bins, int is_own) {
    __shared__ float own[64];
    atomicAdd(&(is_own ? own : bins)[threadIdx.x], 1);
}

// CHECK-LABEL: define {{.*}} @kp_general_greatest(
// CHECK: call void @kp_detail_update_late({{.*}}, i32 8)
__global__ void greatest(int *most, const int *x) {
    atomicMax(&most[x[threadIdx.x]], int(threadIdx.x));
}

// Its threads get on faster if they see each other's minima.
// CHECK-LABEL: define {{.*}} @kp_general_shortest(
// CHECK-NOT: late_updates
// CHECK: {{^}}}
__global__ void shortest(int *distance, const int *to) {
    atomicMin(&distance[to[threadIdx.x]], distance[threadIdx.x] + 1);
}

// RUN: kport-opt --passes=put_off_updates -O2 -I %source/include %s | FileCheck %s --check-prefix=ROWS
// ROWS-LABEL: define {{.*}} @kp_split_shared_rows(
// ROWS: [[SUMS:%.+]] = fadd <{{[0-9]+}} x float>
// ROWS-NEXT: @llvm.masked.store{{.*}} [[SUMS]],
__global__ void shared_rows(float *x, const int *row) {
    __shared__ float sums[8][256];
    atomicAdd(&sums[row[blockIdx.x]][threadIdx.x], x[threadIdx.x]);
    __syncthreads();
    x[threadIdx.x] = sums[0][threadIdx.x];
}

// RUN: kport-opt --passes=put_off_updates -O2 -I %source/include %s | FileCheck %s --check-prefix=TABLE
// TABLE-LABEL: define {{.*}} @kp_general_columns(
// TABLE: call void @kp_detail_update_row({{.*}}, i32 2, ptr %late_updates)
__global__ void columns(float *sums, const float *x, int width) {
    atomicAdd(&sums[threadIdx.x], x[blockIdx.x * width + threadIdx.x]);
}
