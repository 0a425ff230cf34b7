// What the SPIR-V back end and Intel's runtime get wrong without their quirks. Each kernel has 64 threads.
#include <kport/kernel.hpp>

static int thread_of(kp_acc acc) {
    return int(kp_index(acc, KP_BLOCK_THREADS).x);
}

KP_DEVICE_GLOBAL unsigned least = 4000000000U, table[13][13];
KP_DEVICE_GLOBAL short marks[13][13], first = 4, mark = 5, low = 7, high = -9;
KP_DEVICE_GLOBAL unsigned char end = 12, step = 2;
KP_DEVICE_GLOBAL signed char most = -41, mask = -94;
KP_DEVICE_GLOBAL uint64_t words[13];

// Thread 0 gives ~2000000000.
KP_KERNEL void least_of_complements(kp_acc acc, int *x) {
    if (thread_of(acc))
        return;
    for (auto &line : table)
        for (unsigned &cell : line)
            cell = 2000000000;
    for (short i = first; i < end; i = short(i + kp_min(+step, kp_max(low, high)))) {
        most = kp_max(most, (words[1] != 77) >> (kp_max(low, high) != 0));
        marks[i][i] = mark;
        mask &= words[i];
        least = kp_min(least, ~table[i][i - 4]);
    }
    x[0] = int(least);
}

// Gives 1 in every third thread.
KP_KERNEL void zeros_with_padding(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    struct alignas(8) {
        int first[2], second[3];
    } own = {};
    own.second[t % 3]++;
    x[t] = own.second[x[255]];
}
