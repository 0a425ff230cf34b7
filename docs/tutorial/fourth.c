/* fourth.c */
#include "count.kp.h"
#include "simulate.h"

int main(void) {
    kp_queue *queue = open_queue();
    int bands[4], *on_device = zeros(queue, sizeof bands);
    check(count_launch(queue, kp_over(CELLS), CELLS, simulate(queue), on_device));
    fetch(queue, bands, on_device, sizeof bands);
    printf("cells in bands of 25 degrees: %d %d %d %d\n", bands[0], bands[1], bands[2], bands[3]);
}
