/* A tiled product of matrices, written as for a GPU. */
#include "../check.h"
#include "matmul.kp.h"

enum { N = 100, TILE = 16, TILES = (N + TILE - 1) / TILE };

static float a[N][N], b[N][N], c[N][N];

static int count_wrong(void) {
    int wrong = 0;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[y][k] * b[k][x];
            wrong += c[y][x] != sum;
        }
    return wrong;
}

int main(void) {
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++) {
            a[y][x] = (float)((x + 2 * y) % 7);
            b[y][x] = (float)(x * y % 5);
        }
    kp_queue *queue = open_queue(NULL);
    float *on_device[3];
    for (int i = 0; i < 3; i++)
        on_device[i] = checked(kp_queue_alloc(queue, KP_MEM_DEVICE, sizeof a));
    check(kp_copy(queue, on_device[0], a, sizeof a));
    check(kp_copy(queue, on_device[1], b, sizeof b));
    kp_launch tiles = kp_threads_nd(KP_VEC(TILES, TILES), KP_VEC(TILE, TILE));
    check(matmul_launch(queue, tiles, N, on_device[0], on_device[1], on_device[2]));
    check(kp_copy(queue, c, on_device[2], sizeof c));
    check(kp_queue_wait(queue));
    for (int i = 0; i < 3; i++)
        kp_queue_free(queue, on_device[i]);
    kp_queue_release(queue);
    int wrong = count_wrong();
    printf("%d of %d elements are wrong\n", wrong, N * N);
    return wrong != 0;
}
