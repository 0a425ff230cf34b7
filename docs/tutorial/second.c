/* second.c */
#include "simulate.h"

int main(void) {
    kp_queue *queue = open_queue();
    float row[SIDE];
    fetch(queue, row, simulate(queue) + CELLS / 2, sizeof row);
    for (int x = 64; x <= 128; x += 32)
        printf("column %d is at %.1f degrees\n", x, row[x]);
}
