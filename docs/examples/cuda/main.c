/* Runs the kernel of transpose.cu on any backend, after
 *     kportcc --check --instantiate 'transpose_floats=transpose<float, 16>' transpose.cu -o transpose.kp.c */
#include "../check.h"
#include "transpose.kp.h"

enum { ROWS = 70, COLUMNS = 100, TILE = 16 };

int main(void) {
    static float host[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        host[i] = (float)i;
    kp_queue *queue = open_queue(NULL);
    kp_device *device = kp_queue_device(queue);
    float *from = checked(kp_alloc(device, KP_MEM_DEVICE, sizeof host)),
          *to = checked(kp_alloc(device, KP_MEM_DEVICE, sizeof host));
    const kp_vec blocks = KP_VEC((COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE);
    check(kp_copy(queue, from, host, sizeof host));
    check(transpose_floats_launch(queue, kp_threads_nd(blocks, KP_VEC(TILE, TILE)), to, from, ROWS, COLUMNS));
    check(kp_copy(queue, host, to, sizeof host));
    check(kp_queue_wait(queue));

    int wrong = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wrong += (int)host[i] != i % ROWS * COLUMNS + i / ROWS;
    printf("%d of %d elements are wrong\n", wrong, ROWS * COLUMNS);
    check(kp_free(device, from));
    check(kp_free(device, to));
    kp_queue_release(queue);
    return wrong != 0;
}
