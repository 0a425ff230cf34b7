/* third.c */
#include "simulate.h"
#include "total.kp.h"

int main(void) {
    kp_queue *queue = open_queue();
    float *plate = simulate(queue), *on_device = zeros(queue, sizeof(float)), sum = 0, hottest = 0;
    check(total_launch(queue, kp_over(CELLS), CELLS, plate, on_device));
    check(kp_reduce(queue, KP_REDUCE_MAX, KP_TYPE_FLOAT, &hottest, plate, CELLS));
    fetch(queue, &sum, on_device, sizeof sum);
    printf("the mean is %.2f degrees, and the hottest cell has %.1f\n", sum / CELLS, hottest);
}
