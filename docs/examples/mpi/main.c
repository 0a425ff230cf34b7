/* The heat equation on a square with a cold edge. Each rank has a slab of rows, and a halo row on each side.
 * The halos travel while the inside of the slab is computed. */
#include "../check.h"
#include "slab.kp.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

enum { SIZE = 256, WIDTH = SIZE + 2, STEPS = 200 };

static const size_t row_bytes = WIDTH * sizeof(float);
static const double angle = 3.14159265358979323846 / (SIZE + 1);

typedef struct slab {
    kp_queue *queue;
    kp_event *edges_out;
    kp_idx rows;
    int neighbours[2]; /* above and below */
    float *now, *next;
    float *outgoing, *incoming; /* two pinned rows each */
} slab;

static int first_row(int rank, int ranks) {
    return SIZE * rank / ranks;
}

/* A shape that each step only scales. */
static double mode(int x, int y) {
    return x > SIZE || y > SIZE ? 0 : sin(3 * angle * x) * sin(5 * angle * y);
}

static void compute(const slab *s, kp_idx first, kp_idx end) {
    kp_launch launch = kp_over_nd(KP_VEC(SIZE, end > first ? end - first : 0));
    check(step_rows_launch(s->queue, launch, WIDTH, first, end, s->now, s->next));
}

static void step(slab *s) {
    const kp_idx edges[2] = {1, s->rows}, halos[2] = {0, s->rows + 1};
    for (kp_idx side = 0; side < 2; side++) {
        compute(s, edges[side], edges[side] + 1);
        check(kp_copy(s->queue, s->outgoing + side * WIDTH, s->next + edges[side] * WIDTH, row_bytes));
    }
    check(kp_event_record(s->edges_out, s->queue));
    compute(s, 2, s->rows);

    check(kp_event_wait(s->edges_out));
    for (kp_idx side = 0; side < 2; side++)
        MPI_Sendrecv(s->outgoing + side * WIDTH, WIDTH, MPI_FLOAT, s->neighbours[side], 0,
                     s->incoming + (1 - side) * WIDTH, WIDTH, MPI_FLOAT, s->neighbours[1 - side], 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (kp_idx side = 0; side < 2; side++)
        check(kp_copy(s->queue, s->next + halos[side] * WIDTH, s->incoming + side * WIDTH, row_bytes));

    float *older = s->now;
    s->now = s->next;
    s->next = older;
}

/* `own` starts at the upper halo. */
static void solve(float *own, kp_idx rows, int rank, int ranks) {
    const char *chosen = getenv("KPORT_BACKEND");
    slab s = {
        .queue = open_queue(chosen ? chosen : "auto:local"),
        .rows = rows,
        .neighbours = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL}};
    kp_device *device = kp_queue_device(s.queue);
    size_t bytes = (size_t)(rows + 2) * row_bytes;
    s.now = checked(kp_alloc(device, KP_MEM_DEVICE, bytes));
    s.next = checked(kp_alloc(device, KP_MEM_DEVICE, bytes));
    s.outgoing = checked(kp_alloc(device, KP_MEM_PINNED, 2 * row_bytes));
    s.incoming = memset(checked(kp_alloc(device, KP_MEM_PINNED, 2 * row_bytes)), 0, 2 * row_bytes);
    check(kp_event_create(device, &s.edges_out));
    check(kp_copy(s.queue, s.now, own, bytes));
    check(kp_copy(s.queue, s.next, own, bytes));
    for (int i = 0; i < STEPS; i++)
        step(&s);
    check(kp_copy(s.queue, own, s.now, bytes));
    check(kp_queue_wait(s.queue));
    kp_free(device, s.now);
    kp_free(device, s.next);
    kp_free(device, s.outgoing);
    kp_free(device, s.incoming);
    kp_event_release(s.edges_out);
    kp_queue_release(s.queue);
}

static bool report(float (*heat)[WIDTH]) {
    double decay = pow((cos(3 * angle) + cos(5 * angle)) / 2, STEPS), error = 0, checksum = 0;
    for (int y = 1; y <= SIZE; y++)
        for (int x = 1; x <= SIZE; x++) {
            error = fmax(error, fabs(heat[y][x] - decay * mode(x, y)));
            checksum += heat[y][x] * (double)(x + y);
        }
    bool is_right = error < 1e-4 && !isnan(checksum);
    printf("checksum %.17g, largest error %.1e: %s\n", checksum, error, is_right ? "right" : "WRONG");
    return is_right;
}

int main(void) {
    static float heat[WIDTH][WIDTH];
    int rank, ranks, threading, counts[SIZE], starts[SIZE];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > SIZE)
        check(kp_set_last_error(KP_ERR_LIMIT, "there are more ranks than rows"));
    for (int y = 0; y < WIDTH; y++)
        for (int x = 0; x < WIDTH; x++)
            heat[y][x] = (float)mode(x, y);
    for (int i = 0; i < ranks; i++) {
        starts[i] = (1 + first_row(i, ranks)) * WIDTH;
        counts[i] = (first_row(i + 1, ranks) - first_row(i, ranks)) * WIDTH;
    }
    int first = first_row(rank, ranks), rows = first_row(rank + 1, ranks) - first;
    solve(heat[first], rows, rank, ranks);
    MPI_Gatherv(rank ? heat[first + 1] : MPI_IN_PLACE, rows * WIDTH, MPI_FLOAT, heat, counts, starts,
                MPI_FLOAT, 0, MPI_COMM_WORLD);
    bool is_wrong = rank == 0 && !report(heat);
    MPI_Finalize();
    return is_wrong;
}
