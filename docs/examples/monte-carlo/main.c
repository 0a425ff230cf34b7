/* Pi from darts thrown at a quarter circle. Every backend counts the same hits. */
#include "../check.h"
#include "darts.kp.h"

#include <kport/algorithms.h>

enum { ROUNDS = 1 << 16, THROWS = 64, SEED = 2026 };

int main(void) {
    kp_queue *queue = open_queue(NULL);
    int64_t hits;
    check(kp_transform_reduce(play, queue, &hits, ROUNDS, SEED, THROWS));
    check(kp_queue_wait(queue));
    kp_queue_release(queue);
    printf("%lld hits, so pi is about %.4f\n", (long long)hits, 4 * (double)hits / (double)(ROUNDS * THROWS));
    return 0;
}
