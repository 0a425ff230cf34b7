/* simulate.h */
#include "plate.h"
#include "spread.kp.h"
#include "warm.kp.h"

static inline float *simulate(kp_queue *queue) {
    float *plates[2] = {zeros(queue, BYTES), zeros(queue, BYTES)};
    kp_launch inside = kp_over_nd(KP_VEC(SIDE - 2, SIDE - 2));
    check(warm_launch(queue, kp_over(CELLS), SIDE, plates[0]));
    for (int step = 0; step < 400; step++)
        check(spread_launch(queue, inside, SIDE, plates[step % 2], plates[1 - step % 2]));
    check(kp_queue_free(queue, plates[1]));
    return plates[0];
}
