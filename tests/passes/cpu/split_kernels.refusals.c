// Each reason for fibers that a source can give, at the line that is to blame.
// RUN: kport-opt --passes=split_kernels -I %source/include %s 2>&1 >%t.ll | FileCheck %s
#include <kport/kernel.h>

#define OWN x[kp_index(acc, KP_BLOCK_THREADS).x]

// CHECK: .c:[[@LINE+1]]:{{.*}} 'keeps_much' may run on fibers{{.*}}: each thread keeps over 16 KiB
KP_KERNEL void keeps_much(kp_acc acc, int *x) {
    int own[5000];
    own[OWN] = 1;
    kp_sync_block(acc);
    OWN = own[x[0]];
}

KP_KERNEL void never_ends(kp_acc acc, int *x) {
    kp_sync_block(acc);
    // CHECK: .c:[[@LINE+1]]:{{.*}}: some threads may never come back from a branch
    if (OWN)
        for (;;)
            OWN++;
}

// CHECK: 'jumps_in' {{.*}}: a goto leads into the middle of a loop
KP_KERNEL KP_WARP_SIZE(32) void jumps_in(kp_acc acc, int *x) {
    int sum = 0;
    if (OWN & 1)
        goto middle;
    do {
        sum += kp_warp_shuffle(acc, OWN, 3);
    middle:
        OWN = OWN * 3 + sum;
    } while (OWN & 2);
}

KP_KERNEL KP_WARP_SIZE(32) void waits_first(kp_acc acc, int *x, int *flag) {
    while (kp_atomic_add(acc, flag, 0) < OWN)
        ;
    // CHECK: .c:[[@LINE+1]]:{{.*}}: this warp operation comes after a loop that may wait
    OWN = kp_warp_shuffle(acc, OWN, 3);
}

KP_KERNEL void assumes_lanes(kp_acc acc, int *x) {
    // CHECK: .c:[[@LINE+1]]:{{.*}} 'assumes_lanes' asks kp_warp_size(){{.*}} out of range
    OWN = kp_warp_shuffle(acc, OWN, 3) + kp_warp_size(acc);
}

#define TIMES_8(...)                                                                                         \
    __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__

// In rounds the body gets a copy for each of the 64 loops in which a thread may resume.
// CHECK: 'has_many_ways' {{.*}}: it has too many ways from one barrier to the next
KP_KERNEL void has_many_ways(kp_acc acc, volatile int *x) {
    volatile int *own = &OWN;
    TIMES_8(TIMES_8(while ((*own ? kp_sync_block(acc) : (void)0, *own)))) {
        TIMES_8(TIMES_8(TIMES_8(TIMES_8(*own = 1;))))
    }
}

// CHECK-NOT: warning
KP_KERNEL void is_split(kp_acc acc, int *x) {
    kp_sync_block(acc);
    OWN++;
}
