/* The conformance suite's harness. It is not cmocka, because the suite also ships as `kport selftest`. */
#ifndef KP_HARNESS_H
#define KP_HARNESS_H

#include <kport/kport.h>

#include <stdatomic.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef enum case_kind {
    USUAL_CASE,
    LONG_CASE,   /* only with --long */
    RUINOUS_CASE /* loses the device, so it gets a process of its own */
} case_kind;

typedef struct test_case {
    const char *name;
    void (*run)(void);
    case_kind kind;
    struct test_case *next;
    int wait_status; /* of a ruinous case's process */
} test_case;

void add_case(test_case *added);

#define CASE_OF_KIND(name, kind)                                                                             \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void add_##name(void) {                                              \
        static test_case entry = {#name, name, kind, NULL, 0};                                               \
        add_case(&entry);                                                                                    \
    }                                                                                                        \
    static void name(void)
#define CASE(name) CASE_OF_KIND(name, USUAL_CASE)

/* The device under test, and an async queue that is new for each case. */
extern kp_device *device;
extern kp_device_info info;
extern kp_queue *queue;
extern bool is_long_run;

bool backend_is(const char *name);
bool is_cpu_backend(void);
/* Under KPORT_CHECK a CPU gets a GPU's blocks and limits, and no cache of allocations. */
bool is_checked(void);
/* An interpreter, whose speed says nothing of a card's. */
bool is_simulated(void);

/* These end the case, and are for the main thread only. */
__attribute__((format(printf, 3, 4))) _Noreturn void fail_case(const char *file, int line, const char *format,
                                                               ...);
_Noreturn void skip_case(const char *reason);
/* Skips unless the device has each of these kp_feature bits. */
void need_features(uint32_t features);
void check_equal(long long actual, long long expected, const char *text, const char *file, int line);
void check_status(kp_status actual, kp_status expected, const char *const *parts, const char *file, int line);

#define CHECK(condition) ((condition) ? (void)0 : fail_case(__FILE__, __LINE__, "%s", #condition))
#define EQUAL(actual, expected)                                                                              \
    check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define OK(call) check_status(call, KP_OK, NULL, __FILE__, __LINE__)
/* The call fails with that status, and its message has each of the strings. */
#define FAILS(call, status, ...)                                                                             \
    check_status(call, status, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
/* For what a device need not have. */
#define ONLY_IF(condition, reason) ((condition) ? (void)0 : skip_case(reason))

/* Memory that goes when the case ends. Device memory has guard bytes on both sides, which are checked then.
 */
void *host_zeros(size_t bytes);
void *pinned_bytes(size_t bytes);
void *device_zeros(size_t bytes);
void *device_copy(const void *from, size_t bytes);
/* Waits for the queue, and returns a host copy. */
void *fetch(const void *from, size_t bytes);
void end_buffers(bool checks_guards);

#define HOST(type, count) ((type *)host_zeros(sizeof(type) * (size_t)(count)))
#define ZEROS(type, count) ((type *)device_zeros(sizeof(type) * (size_t)(count)))
#define UPLOAD(p, count) ((__typeof__(*(p) + 0) *)device_copy(p, sizeof *(p) * (size_t)(count)))
#define FETCH(p, count) ((__typeof__(&*(p)))fetch(p, sizeof *(p) * (size_t)(count)))

/* A kernel that is released when the case ends. */
kp_kernel *kernel_of(kp_status (*get)(kp_device *, kp_kernel **));
kp_kernel_attrs attrs_of(const kp_kernel *kernel);
kp_workdiv division_of(const kp_kernel *kernel, kp_launch launch);

/* The caller releases it. */
kp_queue *new_queue(kp_device *on, kp_queue_kind kind);
/* One waits for an event of the other. */
void follow(kp_queue *follower, kp_queue *leader);

/* Seeded anew for each case: a number in `first..last`. */
kp_idx draw(kp_idx first, kp_idx last);
void seed_draws(void);

static inline kp_idx volume(kp_vec v) {
    return v.x * v.y * v.z;
}

void sleep_ms(int milliseconds);
double seconds_now(void);

/* A host task that holds its queue until the gate opens. */
typedef struct gate {
    atomic_bool is_reached, is_open, is_passed;
} gate;

/* A gate that opens, at the latest, when the case ends. */
gate *new_gate(void);
kp_status wait_at_gate(void *gate);
gate *hold(kp_queue *held);
void open_gates(void);
/* False if the flag is still down after a long time. */
bool comes_true(atomic_bool *flag);

/* timing.c: the self-test's short benchmark. */
void print_timings(void);

#endif
