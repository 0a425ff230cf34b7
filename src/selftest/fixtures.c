/* What cases borrow: buffers, kernels, gates and random numbers. */
#include "harness.h"

#include <stdlib.h>
#include <time.h>

enum { GUARD_BYTES = 256, GUARD = 0xa5, MOST_LOANS = 8192, PATIENCE_MS = 30000 };

typedef struct loan {
    void *host, *pinned;
    char *on_device;
    size_t bytes;
    kp_kernel *kernel;
    gate *gate;
} loan;

static loan loans[MOST_LOANS];
static size_t loan_count;
static uint64_t random_state;

static loan *new_loan(void) {
    CHECK(loan_count < MOST_LOANS);
    loans[loan_count] = (loan){0};
    return &loans[loan_count++];
}

void *host_zeros(size_t bytes) {
    loan *l = new_loan();
    l->host = calloc(bytes + 1, 1);
    CHECK(l->host);
    return l->host;
}

void *pinned_bytes(size_t bytes) {
    loan *l = new_loan();
    l->pinned = kp_alloc(device, KP_MEM_PINNED, bytes);
    OK(l->pinned ? KP_OK : kp_last_status());
    return l->pinned;
}

void *device_zeros(size_t bytes) {
    loan *l = new_loan();
    l->bytes = bytes;
    l->on_device = kp_alloc(device, KP_MEM_DEVICE, GUARD_BYTES + bytes + GUARD_BYTES);
    OK(l->on_device ? KP_OK : kp_last_status());
    OK(kp_memset(queue, l->on_device, GUARD, GUARD_BYTES + bytes + GUARD_BYTES));
    OK(kp_memset(queue, l->on_device + GUARD_BYTES, 0, bytes));
    OK(kp_queue_wait(queue));
    return l->on_device + GUARD_BYTES;
}

void *device_copy(const void *from, size_t bytes) {
    void *to = device_zeros(bytes);
    OK(kp_copy(queue, to, from, bytes));
    OK(kp_queue_wait(queue));
    return to;
}

void *fetch(const void *from, size_t bytes) {
    void *to = host_zeros(bytes);
    OK(kp_copy(queue, to, from, bytes));
    OK(kp_queue_wait(queue));
    return to;
}

static void check_guards(const loan *l) {
    static unsigned char guards[2 * GUARD_BYTES];
    OK(kp_copy(queue, guards, l->on_device, GUARD_BYTES));
    OK(kp_copy(queue, guards + GUARD_BYTES, l->on_device + GUARD_BYTES + l->bytes, GUARD_BYTES));
    OK(kp_queue_wait(queue));
    for (size_t i = 0; i < sizeof guards; i++)
        EQUAL(guards[i], GUARD);
}

void end_buffers(bool checks_guards) {
    for (size_t i = 0; checks_guards && i < loan_count; i++)
        if (loans[i].on_device)
            check_guards(&loans[i]);
    for (; loan_count; loan_count--) {
        const loan *l = &loans[loan_count - 1];
        free(l->host);
        kp_free(device, l->on_device);
        kp_free(device, l->pinned);
        kp_kernel_release(l->kernel);
    }
}

kp_kernel *kernel_of(kp_status (*get)(kp_device *, kp_kernel **)) {
    loan *l = new_loan();
    OK(get(device, &l->kernel));
    return l->kernel;
}

kp_kernel_attrs attrs_of(const kp_kernel *kernel) {
    kp_kernel_attrs attrs;
    OK(kp_kernel_attributes(kernel, &attrs));
    return attrs;
}

kp_workdiv division_of(const kp_kernel *kernel, kp_launch launch) {
    kp_workdiv div;
    OK(kp_launch_resolve(kernel, &launch, &div));
    return div;
}

kp_queue *new_queue(kp_device *on, kp_queue_kind kind) {
    kp_queue *created;
    OK(kp_queue_create(on, kind, &created));
    return created;
}

void follow(kp_queue *follower, kp_queue *leader) {
    kp_event *event;
    OK(kp_event_create(device, &event));
    OK(kp_event_record(event, leader));
    OK(kp_queue_wait_event(follower, event));
    kp_event_release(event);
}

void seed_draws(void) {
    random_state = 20261225;
}

kp_idx draw(kp_idx first, kp_idx last) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return first + (kp_idx)(random_state >> 24) % (last - first + 1);
}

void sleep_ms(int milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool comes_true(atomic_bool *flag) {
    for (int waited = 0; !atomic_load(flag) && waited < PATIENCE_MS; waited++)
        sleep_ms(1);
    return atomic_load(flag);
}

gate *new_gate(void) {
    gate *g = HOST(gate, 1);
    return loans[loan_count - 1].gate = g;
}

kp_status wait_at_gate(void *argument) {
    gate *g = argument;
    atomic_store(&g->is_reached, true);
    bool has_opened = comes_true(&g->is_open);
    atomic_store(&g->is_passed, true);
    return has_opened ? KP_OK : KP_ERR_TASK;
}

gate *hold(kp_queue *held) {
    gate *g = new_gate();
    OK(kp_enqueue_host(held, wait_at_gate, g));
    return g;
}

void open_gates(void) {
    for (size_t i = 0; i < loan_count; i++)
        if (loans[i].gate)
            atomic_store(&loans[i].gate->is_open, true);
}
