/* `kport selftest`: runs the cases on one device, or on each in turn. */
#include "built_in.h"
#include "harness.h"

#include <gnu/libc-version.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: kport selftest [SELECTOR] [--long] [--only TEXT] [--from CASE] [--list] [--tap]\n"
    "Tests and times the device that SELECTOR or KPORT_BACKEND names, or else each device.\n"
    "  --long       add the slow cases\n"
    "  --only TEXT  run only the cases with TEXT in their names\n"
    "  --from CASE  start at that case\n"
    "  --list       name the cases, and run none\n"
    "  --tap        report in TAP, and time nothing\n";

typedef enum outcome { PASSED, FAILED, SKIPPED } outcome;

kp_device *device;
kp_device_info info;
kp_queue *queue;
bool is_long_run;

static test_case *cases, **cases_end = &cases;
static const char *only = "", *first = "";
static bool writes_tap, is_child;
static jmp_buf case_end;
static char reason[4096]; /* for a failure or a skip */

void add_case(test_case *added) {
    *cases_end = added;
    cases_end = &added->next;
}

bool backend_is(const char *name) {
    return !strcmp(info.backend, name);
}

bool is_cpu_backend(void) {
    void *native;
    return kp_queue_native(queue, &native) == KP_ERR_UNSUPPORTED;
}

bool is_checked(void) {
    return strstr(info.name, "checked as a GPU");
}

bool is_simulated(void) {
    return !strncmp(info.name, "simulated ", strlen("simulated "));
}

void fail_case(const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = snprintf(reason, sizeof reason, "%s:%d: ", basename(file), line);
    vsnprintf(reason + length, sizeof reason - (size_t)length, format, values);
    va_end(values);
    longjmp(case_end, FAILED);
}

void skip_case(const char *why) {
    snprintf(reason, sizeof reason, "%s", why);
    longjmp(case_end, SKIPPED);
}

void need_features(uint32_t features) {
    uint32_t missing = features & ~info.features;
    ONLY_IF(!(missing & KP_FEATURE_DOUBLE), "the device has no doubles");
    ONLY_IF(!(missing & KP_FEATURE_ATOMIC64), "the device has no 64-bit atomics");
    ONLY_IF(!(missing & KP_FEATURE_WARP), "the device has no warp operations");
    ONLY_IF(!(missing & KP_FEATURE_COOPERATIVE), "the device has no cooperative launch");
    ONLY_IF(!(missing & KP_FEATURE_MANAGED), "the device has no managed memory");
}

void check_equal(long long actual, long long expected, const char *text, const char *file, int line) {
    if (actual != expected)
        fail_case(file, line, "%s is %lld, and should be %lld", text, actual, expected);
}

void check_status(kp_status actual, kp_status expected, const char *const *parts, const char *file,
                  int line) {
    if (kp_advise_rebuild(actual) != expected)
        fail_case(file, line, "%s in place of %s: %s", kp_status_name(actual), kp_status_name(expected),
                  actual ? kp_last_error() : "");
    for (; parts && *parts; parts++)
        if (!strstr(kp_last_error(), *parts))
            fail_case(file, line, "the message lacks '%s': %s", *parts, kp_last_error());
    /* The next wait would report it again. */
    if (actual == KP_ERR_LIMIT && is_checked())
        kp_queue_wait(queue);
}

static outcome run_body(void (*run)(void), bool keeps_device) {
    switch (setjmp(case_end)) {
    case 0: break;
    case FAILED: return FAILED;
    default: return SKIPPED;
    }
    OK(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    seed_draws();
    run();
    open_gates();
    if (keeps_device) {
        OK(kp_device_wait(device));
        end_buffers(true);
    }
    return PASSED;
}

static outcome run_here(void (*run)(void), bool keeps_device) {
    queue = NULL;
    outcome result = run_body(run, keeps_device);
    open_gates();
    kp_device_wait(device);
    end_buffers(false);
    kp_queue_release(queue);
    return result;
}

static bool is_chosen(const test_case *c) {
    return strstr(c->name, only) && (c->kind != LONG_CASE || is_long_run);
}

/* The wait status of another run of this program. */
static int run_again(const char *selector, const char *filter, const char *flag) {
    const char *command[] = {"kport-selftest", selector, "--only", filter, "--from", first, flag, NULL};
    pid_t child;
    int status = -1;
    fflush(stdout);
    if (!posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *const *)command, environ))
        waitpid(child, &status, 0);
    return status;
}

/* Before this process opens the device, since a card in the exclusive-process mode serves one at a time. */
static void run_ruinous_cases(const char *selector) {
    for (test_case *c = cases; c; c = c->next)
        if (c->kind == RUINOUS_CASE && is_chosen(c))
            c->wait_status = run_again(selector ? selector : "", c->name, "--child");
}

static outcome run_case(const test_case *c) {
    if (c->kind == RUINOUS_CASE && !backend_is("cuda") && !backend_is("hip")) {
        snprintf(reason, sizeof reason, "only cuda and hip survive a kernel that faults");
        return SKIPPED;
    }
    if (c->kind != RUINOUS_CASE || is_child)
        return run_here(c->run, c->kind != RUINOUS_CASE);
    int status = c->wait_status;
    snprintf(reason, sizeof reason, "its process ended with wait status %d", status);
    /* Before ROCm 7, HIP itself aborts the process at a fault. */
    return status == 0 || (backend_is("hip") && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT) ? PASSED
                                                                                                    : FAILED;
}

static void report(const char *name, outcome result, int number) {
    for (char *end = reason; (end = strchr(end, '\n'));)
        *end = ' ';
    if (writes_tap && result == PASSED)
        printf("ok %d - %s\n", number, name);
    else if (writes_tap && result == FAILED)
        printf("not ok %d - %s\n# %s\n", number, name, reason);
    else if (writes_tap)
        printf("ok %d - %s # SKIP optional: %s\n", number, name, reason);
    else if (result == FAILED)
        printf("FAILED %s\n    %s\n", name, reason);
    else if (result == SKIPPED && !is_child)
        printf("skipped %s: %s\n", name, reason);
    fflush(stdout);
}

static void print_machine(void) {
    struct utsname system;
    uname(&system);
    printf("kport %s on %s %s, %s, glibc %s\n%s:%d  %s (%s, %d units, warp size %d)\n", kp_version(),
           system.sysname, system.release, system.machine, gnu_get_libc_version(), info.backend, info.index,
           info.name, info.target, info.compute_units, info.warp_size);
    fflush(stdout);
}

static int test_device(const char *selector) {
    if (!is_child)
        run_ruinous_cases(selector);
    if (kp_device_open(selector, &device) || kp_device_get_info(device, &info)) {
        if (!is_child)
            fprintf(stderr, "kport selftest: %s\n", kp_last_error());
        return 1;
    }
    bool is_for_people = !writes_tap && !is_child;
    if (is_for_people)
        print_machine();
    int counts[3] = {0};
    for (const test_case *c = cases; c; c = c->next) {
        if (!is_chosen(c))
            continue;
        outcome result = run_case(c);
        counts[result]++;
        report(c->name, result, counts[PASSED] + counts[FAILED] + counts[SKIPPED]);
    }
    if (is_for_people && !*only && !is_simulated() && run_here(print_timings, true) == FAILED)
        report("timings", FAILED, ++counts[FAILED]);
    if (writes_tap)
        printf("1..%d\n", counts[PASSED] + counts[FAILED] + counts[SKIPPED]);
    if (is_for_people)
        printf("%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    kp_device_release(device);
    return counts[FAILED] || !counts[PASSED];
}

/* Each gets a process, so that one driver's crash costs only its own report. */
static int test_each_device(void) {
    int tested = 0, failed = 0;
    const char *backend;
    for (int i = 0; (backend = kp_backend_name(i)); i++) {
        int count = 0;
        if (kp_device_count(backend, &count))
            printf("%s  none: %s\n\n", backend, kp_last_error());
        for (int index = 0; index < count; index++) {
            if (kp_device_describe(backend, index, &info)) {
                printf("%s:%d  %s\n\n", backend, index, kp_last_error());
                continue;
            }
            char selector[64];
            snprintf(selector, sizeof selector, "%s:%d", backend, index);
            int status = run_again(selector, only, is_long_run ? "--long" : NULL);
            printf("%s\n", WIFSIGNALED(status) ? "FAILED: the test's process crashed\n" : "");
            tested++;
            failed += status != 0;
        }
    }
    printf("%d of %d devices passed\n", tested - failed, tested);
    return failed || !tested;
}

static int list_cases(void) {
    for (const test_case *c = cases; c; c = c->next)
        if (is_chosen(c))
            puts(c->name);
    return 0;
}

int main(int argc, char **argv) {
    const char *selector = NULL;
    bool only_lists = false;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--long")) {
            is_long_run = true;
        } else if (!strcmp(argv[i], "--tap")) {
            writes_tap = true;
        } else if (!strcmp(argv[i], "--child")) {
            is_child = !setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        } else if (!strcmp(argv[i], "--only") && i + 1 < argc) {
            only = argv[++i];
        } else if (!strcmp(argv[i], "--from") && i + 1 < argc) {
            first = argv[++i];
        } else if (!strcmp(argv[i], "--list")) {
            only_lists = true;
        } else if (*argv[i] != '-' && !selector) {
            selector = argv[i];
        } else {
            bool was_asked = !strcmp(argv[i], "--help");
            fputs(usage, was_asked ? stdout : stderr);
            return was_asked ? 0 : 2;
        }
    }
    while (*first && cases && strcmp(cases->name, first) != 0)
        cases = cases->next;
    if (!cases) {
        fprintf(stderr, "kport selftest: there is no case %s\n", first);
        return 2;
    }
    if (only_lists)
        return list_cases();
    const char *chosen = getenv("KPORT_BACKEND");
    return selector || writes_tap || (chosen && *chosen) ? test_device(selector) : test_each_device();
}
