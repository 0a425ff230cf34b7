// What vectors pay for shows how each access moves. The line is the kernel's, not a helper's.
// RUN: kport-opt --passes=vectorise --report -O2 -g -I %source/include %s | FileCheck %s
#define PLACE(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

static __device__ void put(float *to, float value) {
    *to = value;
}

// The lanes run along y.
__global__ void columns(float *x, int n) {
    // CHECK-DAG: kp_split_columns, line [[@LINE+1]]: vectorised: {{[0-9]+}} lanes{{$}}
    put(&x[int(PLACE(x)) * n + int(PLACE(y))], 1);
}

__global__ void triples(float3 *to, const float3 *from) {
    const float3 v = from[PLACE(x)];
    // CHECK-DAG: kp_split_triples, line [[@LINE+1]]: vectorised: {{.*}} pays for: 2 x shuffle of structs{{$}}
    to[PLACE(x)] = make_float3(v.x * v.y + v.z, v.y * v.z + v.x, 1 / v.z);
}

// One gather brings all four fields.
__global__ void picks(float *to, const float4 *from, const int *k) {
    const float4 v = from[k[PLACE(x)]];
    // CHECK-DAG: kp_split_picks, line [[@LINE+1]]: vectorised: {{.*}} pays for: gather{{$}}
    to[PLACE(x)] = v.x * v.y + v.z / v.w;
}

// The lanes take their slots at once.
__global__ void slots(int *to, int *count) {
    // CHECK-DAG: kp_split_slots, line [[@LINE+1]]: vectorised: 64 lanes{{$}}
    to[PLACE(x)] = atomicAdd(count, 1);
}

__global__ void calls(float *x) {
    // CHECK-DAG: line [[@LINE+1]]: not vectorised: {{.*}} call of {{.*}}gamma{{.*}} for each lane
    x[PLACE(x)] = tgammaf(x[PLACE(x)]);
}

// What is fetched ahead does not keep the fields of a struct apart.
__global__ void sweeps(float *to, const float3 *a, const float3 *b, int n) {
    for (int i = PLACE(x); i < n; i += gridDim.x * blockDim.x)
        to[i] = a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z;
    // CHECK-DAG: kp_split_sweeps, line [[@LINE-1]]: vectorised: {{.*}} pays for: 2 x shuffle of structs{{$}}
}
