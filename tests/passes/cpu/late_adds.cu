// Which adds wait in the entry's table, and what has them made first.
// RUN: kport-opt --passes=put_off_adds -O2 --vectors=never -I %source/include %s | FileCheck %s
// RUN: kport-opt --passes=mark_late_adds -O2 --vectors=never -I %source/include %s \
// RUN:   | FileCheck %s --check-prefix=MARKS
// MARKS-DAG: "kport-last-add"
// MARKS-DAG: "kport-followed-add"

// CHECK-LABEL: define {{.*}} @kp_general_last(
// CHECK: call void @kp_detail_add_late(
// CHECK-NOT: @kp_detail_mind_adds(
// CHECK: call void @kp_detail_settle_adds(
// CHECK-NEXT: ret void
__global__ void last(float *bins, const int *x) {
    atomicAdd(&bins[x[threadIdx.x]], 1);
}

// CHECK-LABEL: define {{.*}} @kp_general_followed(
// CHECK: call void @kp_detail_add_late(
// CHECK: call void @kp_detail_mind_adds(ptr %late_adds, ptr [[PLACE:%.+]], i64 4)
// CHECK-NEXT: store {{.*}} ptr [[PLACE]]
__global__ void followed(float *bins, float *x) {
    atomicAdd(&bins[threadIdx.x], 1);
    x[threadIdx.x] = 2;
}

// CHECK-LABEL: define {{.*}} @kp_general_fenced(
// CHECK-NOT: late_adds
// CHECK: {{^}}}
__global__ void fenced(float *bins) {
    atomicAdd(&bins[threadIdx.x], 1);
    __threadfence();
}

// Shared memory would be another block's by then.
// CHECK-LABEL: define {{.*}} @kp_general_perhaps_shared(
// CHECK-NOT: late_adds
// CHECK: {{^}}}
__global__ void perhaps_shared(float *bins, int is_own) {
    __shared__ float own[64];
    atomicAdd(&(is_own ? own : bins)[threadIdx.x], 1);
}
