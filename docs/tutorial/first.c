/* first.c */
#include "plate.h"
#include "warm.kp.h"

int main(void) {
    kp_queue *queue = open_queue();
    float *plate = zeros(queue, BYTES), middle = 0;
    check(warm_launch(queue, kp_over(CELLS), SIDE, plate));
    fetch(queue, &middle, plate + CELLS / 2 + SIDE / 2, sizeof middle);
    printf("the middle is at %.1f degrees\n", middle);
}
