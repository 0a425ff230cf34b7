// Which adds wait in the entry's table, and what has them made first.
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
