/* Three ways to reduce: a kernel of your own, the library's, and a fused one. */
#include "../check.h"
#include "reductions.kp.h"

#include <kport/algorithms.h>

enum { N = 100000 };

int main(void) {
    static float values[N];
    for (int i = 0; i < N; i++)
        values[i] = (float)(i % 100);
    kp_queue *queue = open_queue(NULL);
    float *x = checked(kp_queue_alloc(queue, KP_MEM_DEVICE, sizeof values));
    float *total = checked(kp_queue_alloc(queue, KP_MEM_DEVICE, sizeof *total));
    check(kp_copy(queue, x, values, sizeof values));

    float by_hand, by_library;
    check(kp_memset(queue, total, 0, sizeof *total));
    check(sum_launch(queue, kp_over(N), N, x, total));
    check(kp_copy(queue, &by_hand, total, sizeof by_hand));

    check(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_FLOAT, &by_library, x, N));

    lowest nearest;
    check(kp_transform_reduce(find_nearest, queue, &nearest, N, x, 41.7F));

    check(kp_queue_wait(queue));
    printf("the sum is %.0f, and %.0f; x[%d] is nearest\n", by_hand, by_library, (int)nearest.index);
    kp_queue_free(queue, x);
    kp_queue_free(queue, total);
    kp_queue_release(queue);
    return 0;
}
