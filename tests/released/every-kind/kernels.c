/* The source of every-kind.kpb, with the two files beside it. That blob is never built again: every later
 * kport must load and run it. The kportcc of 4c5e72f made it, by
 *     kportcc --check --targets x86-64,x86-64-v3,aarch64,cuda,gfx90a,gfx1100,spirv kernels.c threads.cu
 * and that commit's `kport pack` added tuned.cl as each kind of binary. */
#include <complex.h>
#include <kport/kernel.h>

typedef struct node {
    const struct node *next;
    int32_t value;
} node;

typedef struct sample {
    bool is_on;
    uint8_t low : 3, high : 5;
    int16_t pair[2];
    union {
        float real;
        uint32_t bits;
    };
    _Float16 half;
    float complex turn;
    double wide;
    void *out;
} sample;

static const node last = {NULL, 300}, middle = {&last, 20}, first = {&middle, 1};
static const char *const words[] = {"zero", "one", "two"};

KP_DEVICE_CONSTANT int32_t weights[4] = {2, 3, 5, 7};
KP_DEVICE_GLOBAL const node *head = &first;
KP_DEVICE_GLOBAL uint64_t total;

KP_KERNEL void unpack(kp_acc acc, sample s) {
    int32_t *x = s.out;
    const double values[] = {s.is_on, s.low,  s.high,         s.pair[0],      s.pair[1],
                             s.real,  s.half, crealf(s.turn), cimagf(s.turn), s.wide};
    kp_for_elements(i, acc, 10)
        x[i] = (int32_t)(4 * values[i]);
}

KP_KERNEL void follow(kp_acc acc, int32_t *x) {
    kp_for_elements(i, acc, 64) {
        x[i] = words[x[i] % 3][0];
        for (const node *n = head; n; n = n->next)
            x[i] += n->value;
    }
}

KP_KERNEL_3D KP_SCHEDULE(KP_SCHEDULE_DYNAMIC, 2) void weigh(kp_acc acc, int32_t *x) {
    kp_for_elements_nd(p, acc, KP_VEC(4, 4, 4)) {
        int32_t *own = &x[16 * p.z + 4 * p.y + p.x];
        *own *= weights[p.y];
        kp_atomic_add(acc, &total, (uint64_t)*own << 32);
    }
}

size_t room_to_rotate(const kp_workdiv *div, int32_t *x);

/* PoCL needs a slower image for a barrier in a branch, so other runtimes get one of their own. */
KP_KERNEL KP_MAX_BLOCK(64) KP_SHARED_BYTES_FN(room_to_rotate) void rotate(kp_acc acc, int32_t *x) {
    KP_SHARED(int32_t, count, 1);
    int32_t *all = kp_shared_dynamic(acc);
    const kp_idx i = kp_index(acc, KP_BLOCK_THREADS).x;
    all[i] = x[i];
    if (i == 0)
        *count = x[3] - x[0];
    if (weights[0] > 0)
        kp_sync_block(acc);
    x[i] = all[(i + *count) % 64];
}

KP_KERNEL KP_WARP_SIZE(32, 64) void vote(kp_acc acc, int32_t *x) {
    const kp_idx i = kp_index(acc, KP_BLOCK_THREADS).x;
    x[i] = (int32_t)(kp_warp_ballot(acc, x[i] % 4 == 0) & 0xffff) + kp_warp_shuffle_xor(acc, x[i], 2);
}

KP_KERNEL_2D void meet(kp_acc acc, int32_t *x) {
    kp_atomic_add(acc, &x[0], 1);
    kp_sync_grid(acc);
    if (kp_once_per_grid(acc))
        x[1] = x[0];
    kp_assert(acc, x[2] < 0);
}

/* The packed binaries give 8. */
KP_KERNEL void tuned(kp_acc acc, int32_t *x) {
    *x = 1;
}
