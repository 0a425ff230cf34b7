// Each kernel has a loop that an atomic or a volatile load ends, and that waits for nobody. It runs as one
// block of 64 threads.
#define KERNEL extern "C" __global__ void

__device__ double add_by_swaps(double *to, double v) {
    auto *bits = (unsigned long long *)to;
    unsigned long long seen = *bits, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __double_as_longlong(v + __longlong_as_double(assumed)));
    } while (assumed != seen);
    return __longlong_as_double(seen);
}

KERNEL adds_doubles(int *x) {
    for (int i = threadIdx.x; i < 100; i += blockDim.x)
        add_by_swaps((double *)(x + 64), i);
    __syncthreads();
    x[0] = int(*(double *)(x + 64));
}

KERNEL reads_again(int *x) {
    int seen;
    do
        seen = *(volatile int *)x;
    while (atomicCAS(x, seen, seen + 2) != seen);
}

KERNEL tests_at_the_top(int *x) {
    for (int seen = 0, assumed = -1; seen != assumed;) {
        assumed = seen;
        seen = atomicCAS(x, assumed, assumed + 3);
    }
}

KERNEL ends_by_a_flag(int *x) {
    int seen = 0;
    for (bool is_done = false; !is_done;) {
        const int found = atomicCAS(x, seen, seen + 1);
        if (found == seen)
            is_done = true;
        seen = found;
    }
}

KERNEL takes_the_greatest(int *x) {
    const float own = float(threadIdx.x);
    for (int seen = 0; own > __int_as_float(seen);) {
        const int assumed = seen;
        if ((seen = atomicCAS(x + 64, assumed, __float_as_int(own))) == assumed)
            break;
    }
    const int t = int(threadIdx.x);
    for (int seen = 0; seen < t;)
        seen = atomicCAS(x, seen, t);
}

KERNEL swaps_as_in_c11(int *x) {
    int seen = 0;
    while (!__atomic_compare_exchange_n(x, &seen, seen + 5, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

KERNEL takes_work(int *x) {
    for (int i; (i = atomicAdd(x + 64, 1)) < 100;)
        atomicAdd(x, i);
}

__device__ void insert(int *x, int key) {
    for (int slot = key * 7 % 8;; slot = (slot + 1) % 32) {
        const int found = atomicCAS(x + 64 + slot, 0, key);
        if (found == 0)
            atomicAdd(x, key);
        if (found == 0 || found == key)
            break;
    }
}

KERNEL fills_a_hash_table(int *x) {
    insert(x, int(threadIdx.x) % 10 + 1);
    insert(x, int(threadIdx.x) % 10 + 11);
}

__device__ int root_of(volatile int *parents, int node) {
    for (int next; (next = parents[node]) != node; node = next)
        parents[node] = parents[next];
    return node;
}

KERNEL joins_trees(int *x) {
    x[64 + threadIdx.x] = int(threadIdx.x);
    __syncthreads();
    int a = root_of(x + 64, int(threadIdx.x)), b = root_of(x + 64, int(threadIdx.x) % 3);
    while (a != b) {
        const int high = max(a, b), low = min(a, b), found = atomicCAS(x + 64 + high, high, low);
        if (found == high)
            break;
        a = found, b = low;
    }
    __syncthreads();
    x[threadIdx.x] = root_of(x + 64, int(threadIdx.x));
}

KERNEL hooks_either_root(int *x) {
    int *parents = x + 64, a = int(threadIdx.x), b = a % 3;
    parents[a] = a;
    __syncthreads();
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        int found = 0;
        if (a < b && (found = atomicCAS(parents + b, b, a)) != b)
            b = found, goes_on = true;
        else if (a > b && (found = atomicCAS(parents + a, a, b)) != a)
            a = found, goes_on = true;
    }
    __syncthreads();
    x[threadIdx.x] = parents[threadIdx.x];
}

KERNEL search_that_others_call_off(int *x) {
    volatile int *is_found = x + 64;
    for (int i = threadIdx.x; i < 5000 && !*is_found; i += blockDim.x)
        if (i * i == 1369)
            *x = i, *is_found = 1;
}

KERNEL stops_when_full(int *x) {
    for (int i = threadIdx.x; i < 500; i += blockDim.x) {
        const int slot = atomicAdd(x + 64, 1);
        if (slot >= 10)
            break;
        x[slot] = 1;
    }
}

KERNEL looks_between_barriers(int *x) {
    __shared__ volatile int goes_on;
    do {
        __syncthreads();
        if (threadIdx.x == 9)
            goes_on = ++x[0] < 5;
        __syncthreads();
    } while (goes_on);
}

// Each warp has its own counts, and the lane whose tag stays has won.
KERNEL tagged_histogram(int *x) {
    __shared__ volatile unsigned counts[2][4];
    const unsigned t = threadIdx.x;
    if (t < 8)
        counts[t / 4][t % 4] = 0;
    __syncthreads();
    for (unsigned i = 0; i <= t % 2; i++) {
        volatile unsigned *bin = &counts[t / 32][(t + i) % 3];
        unsigned count;
        do {
            count = t << 16 | ((*bin & 0xffff) + 1);
            *bin = count;
        } while (*bin != count);
    }
    __syncthreads();
    if (t < 3)
        x[t] = int((counts[0][t] + counts[1][t]) & 0xffff);
}
