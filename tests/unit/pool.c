/* The pthreads pool, and the schedules on top of it. */
#include "cpu/schedule.h"
#include "os/thread.h"
#include "testing.h"

#include <stdlib.h>

enum { WORKERS = 4, MOST = 5000 };

static kp_status return_status(kp_status status, const char *format, ...) {
    (void)format;
    return status;
}

const kp_core *kp_services = &(const kp_core){.fail = return_status};

/* Plain ints: under TSan, a pool that did not order its work would show here. */
typedef struct tally {
    int runs[MOST];
    kp_idx sizes[MOST]; /* of the range that starts there */
    pthread_t threads[MOST];
} tally;

static atomic_bool was_brief;

static void count_range(void *job, kp_idx first, kp_idx end) {
    tally *t = job;
    t->sizes[first] = end - first;
    for (kp_idx i = first; i < end; i++) {
        t->runs[i]++;
        t->threads[i] = pthread_self();
    }
}

static bool runs_each_once(tally *t, kp_schedule schedule, kp_idx count) {
    memset(t->runs, 0, sizeof t->runs);
    bool is_right = kp_schedule_run(schedule, WORKERS, &was_brief, count_range, t, count) == KP_OK;
    for (kp_idx i = 0; i < MOST; i++)
        is_right &= t->runs[i] == (i < count);
    return is_right;
}

static void start_pool(void) {
    static bool is_started;
    if (!is_started)
        assert_int_equal(kp_team_start(WORKERS), KP_OK);
    is_started = true;
}

static void *launch_many(void *unused) {
    tally *t = malloc(sizeof *t);
    bool is_right = true;
    for (kp_idx round = 0; round < 600; round++) {
        is_right &= runs_each_once(t, (kp_schedule){(kp_schedule_kind)(round % 5), (int32_t)(round % 7)},
                                   round * round % MOST + 1);
        if (round % 100 == 0)
            usleep(3000); /* long enough for the workers to sleep */
    }
    free(t);
    return is_right ? unused : NULL;
}

TEST(each_block_runs_once_with_several_launchers) {
    start_pool();
    pthread_t threads[3];
    for (size_t i = 0; i < LENGTH(threads); i++)
        assert_false(pthread_create(&threads[i], NULL, launch_many, threads));
    for (size_t i = 0; i < LENGTH(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST(each_schedule_cuts_as_openmp_does) {
    start_pool();
    static tally t;
    assert_true(runs_each_once(&t, (kp_schedule){KP_SCHEDULE_STATIC, 0}, 1000));
    assert_true(t.sizes[0] == 250 && t.sizes[750] == 250);
    assert_true(runs_each_once(&t, (kp_schedule){KP_SCHEDULE_STATIC, 7}, 1000));
    assert_true(t.sizes[7] == 7 && t.sizes[994] == 6 &&
                pthread_equal(t.threads[7], t.threads[7 + 7 * WORKERS]));
    assert_true(runs_each_once(&t, (kp_schedule){KP_SCHEDULE_DYNAMIC, 0}, 1000));
    assert_true(t.sizes[0] == 1 && t.sizes[999] == 1);
    assert_true(runs_each_once(&t, (kp_schedule){KP_SCHEDULE_GUIDED, 150}, 1000));
    assert_true(t.sizes[0] == 250 && t.sizes[250] == 188 && t.sizes[438] == 150);
    setenv("OMP_SCHEDULE", "nonmonotonic: Dynamic , 9", 1);
    assert_true(runs_each_once(&t, (kp_schedule){KP_SCHEDULE_RUNTIME, 0}, 1000));
    assert_true(t.sizes[0] == 9 && t.sizes[999] == 1);
    setenv("OMP_SCHEDULE", "static,0", 1);
    assert_int_equal(
        kp_schedule_run((kp_schedule){KP_SCHEDULE_RUNTIME, 0}, WORKERS, &was_brief, count_range, &t, 9),
        KP_ERR_INVALID);
}

static void take_long(void *job, kp_idx first, kp_idx end) {
    usleep(20000);
    count_range(job, first, end);
}

TEST(a_launch_that_is_not_brief_after_all_is_shared_out) {
    start_pool();
    static tally t;
    atomic_store(&was_brief, true);
    assert_int_equal(kp_schedule_run((kp_schedule){0}, WORKERS, &was_brief, take_long, &t, 640), KP_OK);
    int elsewhere = 0;
    for (int i = 0; i < 640; i++) {
        assert_int_equal(t.runs[i], 1);
        elsewhere += !pthread_equal(t.threads[i], pthread_self());
    }
    assert_true(t.sizes[0] == 20 && elsewhere > 0 && !atomic_load(&was_brief));
}

/* The range that holds item 0 waits for all the others, some of which are of its own slot. */
static void stall_first(void *job, kp_idx first, kp_idx end) {
    _Atomic kp_idx *left = job;
    atomic_fetch_sub(left, end - first);
    for (int waited = 0; first == 0 && atomic_load(left) && waited < 20000; waited++)
        usleep(1000);
    if (first == 0 && (atomic_load(left) || end >= 1024 / WORKERS))
        atomic_store(left, -1000000);
}

TEST(the_others_take_what_a_stalled_member_has_not_begun) {
    start_pool();
    _Atomic kp_idx left = 1024;
    kp_team_share(stall_first, (void *)&left, 1024);
    assert_int_equal(atomic_load(&left), 0);
}

RUN_TESTS(T(each_block_runs_once_with_several_launchers), T(each_schedule_cuts_as_openmp_does),
          T(a_launch_that_is_not_brief_after_all_is_shared_out),
          T(the_others_take_what_a_stalled_member_has_not_begun))
