/* FAILS on gfx1100: wrong value
 * GIVES jumps_between_four_entries on 8 threads: [136, 919, 230, 1525, 208, 1453, 348, 74479] */
#include "kernels.h"

KP_KERNEL void jumps_between_four_entries(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int sum = t, *steps = x + 8 + 2 * t;
    if (t & 1)
        goto second;
first:
    if (++steps[sum & 1] > 4)
        goto end;
    sum += 3;
    if (sum & 2)
        goto fourth;
    goto third;
second:
    if (++steps[sum & 1] > 4)
        goto end;
    sum *= 5;
    if (sum & 4)
        goto fourth;
    x[32 + t] = sum ^= x[t] + 9;
    if (sum & 8)
        goto fourth;
third:
    if (++steps[sum & 1] > 4)
        goto end;
    sum = sum * 3 + 1;
    if (sum & 2)
        goto third;
    goto first;
fourth:
    if (++steps[sum & 1] > 4)
        goto end;
    sum += sum >> 1;
    if (sum & 2)
        goto second;
    goto first;
end:
    x[t] = sum;
}
