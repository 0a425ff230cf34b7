/* Runs each row's contenders in turns, each in a process of its own, and compares their medians. */
#include "rows.h"
#include "skipping.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROUNDS = 99, CONTENDERS = 3 };

static const char usage[] =
    "usage: kport-bench [--rounds N] [--workers N] [--device NAME] [--patience SECONDS] [--out FOLDER]\n"
    "                   [--runtimes FOLDER] [TEXT...]\n"
    "Runs the rows whose work or device has one of the TEXTs, or all; with --device, only that one's.\n"
    "It fails if a result is wrong, or a contender fails or takes longer than the patience for one turn.\n";
static const char *runtimes, *callers_level;
static long patience = 300;

static const char *choose_vectors(const char *device) {
    bool is_avx2 = !strcmp(device, "avx2");
    if (is_avx2) {
        setenv("KPORT_CPU_LEVEL", "x86-64-v3", 1);
        setenv("CL_CONFIG_CPU_TARGET_ARCH", "core-avx2", 1);
    } else {
        if (callers_level && !starts_with(device, "avx"))
            setenv("KPORT_CPU_LEVEL", callers_level, 1);
        else
            unsetenv("KPORT_CPU_LEVEL");
        unsetenv("CL_CONFIG_CPU_TARGET_ARCH");
    }
#ifdef __x86_64__
    if (is_avx2 ? __builtin_cpu_supports("avx2") : __builtin_cpu_supports("avx512vl"))
        return NULL;
#endif
    return starts_with(device, "avx") ? "this CPU lacks it" : NULL;
}

static const char *choose_device(const row *chosen) {
    bool is_opencl = !strcmp(chosen->device, "pocl") || !strcmp(chosen->device, "intel");
    const char *vendors =
        text_of("%s/%s/etc/OpenCL/vendors", runtimes ? runtimes : "", is_opencl ? chosen->device : "intel");
    if ((is_opencl || (chosen->baselines[0] && starts_with(chosen->baselines[0], "opencl"))) &&
        (access(vendors, R_OK) || setenv("OCL_ICD_VENDORS", vendors, 1)))
        return "the OpenCL runtime is not installed";
    setenv("KPORT_BACKEND",
           is_opencl                            ? "opencl"
           : starts_with(chosen->device, "avx") ? "pthreads"
                                                : chosen->device,
           1);
    return choose_vectors(chosen->device);
}

typedef struct contender {
    const char *program;
    pid_t pid;
    int output, status, start_error;
    bool is_late;
} contender;

static void interrupt_wait(int number) {
    (void)number;
}

/* Lets it run until it stops itself, or ends. */
static void await_turn(contender *c) {
    alarm((unsigned)patience);
    c->is_late = waitpid(c->pid, &c->status, WUNTRACED) < 0;
    alarm(0);
    if (c->is_late) {
        kill(-c->pid, SIGKILL);
        kill(c->pid, SIGKILL); /* it may not have made its group yet */
    }
    if (c->is_late || !WIFSTOPPED(c->status))
        c->pid = 0;
}

static contender start(const char *name) {
    const char *work = strchr(name, ' ');
    contender c = {.program = text_of("kport-bench-%.*s", (int)(work - name), name),
                   .output = memfd_create("output", MFD_CLOEXEC)};
    const char *plain[] = {beside_program(c.program), text_of("%.*s", (int)strcspn(work + 1, " "), work + 1),
                           NULL};
    const char *held[] = {"/usr/bin/env", "KPORT_CPU_LEVEL=x86-64-v3", plain[0], plain[1], NULL};
    const char **command = ends_with(name, AT_LEVEL_3) ? held : plain;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, c.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, c.output, STDERR_FILENO);
    c.start_error = posix_spawn(&c.pid, *command, &actions, NULL, (char *const *)command, environ);
    if (c.start_error)
        c.pid = 0;
    else
        await_turn(&c);
    posix_spawn_file_actions_destroy(&actions);
    return c;
}

static bool is_left_out(const contender *c) {
    return c->start_error == ENOENT || (WIFEXITED(c->status) && WEXITSTATUS(c->status) == EXIT_SKIPPED);
}

/* Returns what went wrong, or NULL. */
static const char *read_figures(const contender *c, double *out_value, double *out_checksum) {
    char *text = read_file(text_of("/proc/self/fd/%d", c->output)).data, *last_line = text, *end;
    close(c->output);
    for (end = text; (end = strchr(end, '\n')) && *++end;)
        last_line = end;
    const char *said = text_of("%.*s", (int)strcspn(last_line, "(\n"), last_line);
    if (c->start_error == ENOENT)
        return text_of("%s was not built", c->program);
    if (c->start_error)
        return text_of("%s: %s", c->program, strerror(c->start_error));
    if (c->is_late)
        return text_of("%s was stopped after %ld s", c->program, patience);
    if (WIFSIGNALED(c->status))
        return text_of("%s: %s%s%s", c->program, strsignal(WTERMSIG(c->status)), *said ? ", after: " : "",
                       said);
    if (is_left_out(c))
        return said;
    if (c->status)
        return text_of("%s ended with status %d: %s", c->program, WEXITSTATUS(c->status), said);
    *out_value = strtod(last_line, &end);
    *out_checksum = strtod(end, NULL);
    return end == last_line ? text_of("%s printed no figure", c->program) : NULL;
}

/* The machine's speed drifts within seconds, so the contenders take their samples in turns. */
static void run_round(const char *const names[CONTENDERS], int round, double values[CONTENDERS], result *r) {
    contender all[CONTENDERS] = {{0}};
    /* Pages differ in speed too, so each takes its turn at allocating first. */
    for (int step = 0; step < CONTENDERS; step++)
        if (names[(round + step) % CONTENDERS])
            all[(round + step) % CONTENDERS] = start(names[(round + step) % CONTENDERS]);
    for (int i = 0; all[0].pid || all[1].pid || all[2].pid; i = (i + 1) % CONTENDERS)
        if (all[i].pid && !kill(-all[i].pid, SIGCONT))
            await_turn(&all[i]);
    double sums[CONTENDERS] = {0};
    /* At the edge of the set, the count depends on which products a compiler fuses. */
    const double tolerance = strstr(names[0], "escape") ? 1e-4 : 1e-5;
    for (int i = 0; i < CONTENDERS && names[i]; i++) {
        const char *problem = read_figures(&all[i], &values[i], &sums[i]);
        /* Where kport finds no device, a baseline has its own way to say so. */
        const bool has_failed =
            problem && !is_left_out(&all[i]) && (!is_left_out(&all[0]) || WIFSIGNALED(all[i].status));
        if (!r->problem || (has_failed && !r->has_failed))
            r->problem = problem;
        r->has_failed |= has_failed;
        r->is_wrong |= !r->problem && !(fabs(sums[i] - sums[0]) <= tolerance * sums[0]);
    }
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static result measure(const row *row_to_run, int rounds) {
    const char *const names[CONTENDERS] = {row_to_run->own, row_to_run->baselines[0],
                                           row_to_run->baselines[1]};
    double own[MOST_ROUNDS] = {0}, baselines[2][MOST_ROUNDS] = {{0}}, figures[2][MOST_ROUNDS] = {{0}};
    result r = {.row = row_to_run, .problem = choose_device(row_to_run)};
    for (int round = 0; round < rounds && !r.problem; round++) {
        double values[CONTENDERS] = {0};
        run_round(names, round, values, &r);
        own[round] = values[0];
        for (int i = 0; i < 2; i++) {
            baselines[i][round] = values[i + 1];
            figures[i][round] =
                row_to_run->kind == TIMES_BASELINE ? values[0] / values[i + 1] : values[0] - values[i + 1];
        }
    }
    int faster = names[2] && median(figures[1], rounds) > median(figures[0], rounds);
    r.own = median(own, rounds);
    r.baseline = median(baselines[faster], rounds);
    r.figure = median(figures[faster], rounds);
    return r;
}

static bool is_part_of(const row *mean, const row *part) {
    return part < mean && !strcmp(part->device, mean->device) &&
           ends_with(part->label, strrchr(mean->label, ','));
}

static result geometric_mean(const row *mean, result_list earlier) {
    double sum = 0, wanted = 0, found = 0;
    for (const row *part = rows; part < mean; part++)
        wanted += is_part_of(mean, part);
    FOR_EACH(part, earlier)
        if (is_part_of(mean, part->row) && !part->problem)
            sum += log(part->figure), found++;
    return (result){.row = mean,
                    .problem = found < wanted ? "it needs the rows before it" : NULL,
                    .figure = exp(sum / wanted)};
}

static bool is_wanted(const row *candidate, words filters) {
    FOR_EACH(text, filters)
        if (strstr(candidate->label, *text) || !strcmp(candidate->device, *text))
            return true;
    return !filters.count;
}

/* For kport and for its baselines in OpenMP. */
static void set_workers(const char *count) {
    setenv("KPORT_THREADS", count, 1);
    setenv("OMP_NUM_THREADS", count, 1);
}

/* After each row, so that a run that is stopped keeps what it had. */
static void write_figures(const char *folder, result_list results) {
    stage_output(text_of("%s/speed.json", folder), results_as_json(results));
    stage_output(text_of("%s/speed.svg", folder), results_as_chart(results));
    commit_outputs();
}

int main(int argc, char **argv) {
    const char *folder = NULL, *device = NULL;
    long rounds = 5;
    words filters = {0};
    for (int i = 1; i < argc && argv[i]; i++) {
        if (*argv[i] != '-')
            PUSH(filters, argv[i]);
        else if (!strcmp(argv[i], "--rounds") && argv[i + 1])
            rounds = strtol(argv[++i], NULL, 10);
        else if (!strcmp(argv[i], "--workers") && argv[i + 1])
            set_workers(argv[++i]);
        else if (!strcmp(argv[i], "--device") && argv[i + 1])
            device = argv[++i];
        else if (!strcmp(argv[i], "--patience") && argv[i + 1])
            patience = strtol(argv[++i], NULL, 10);
        else if (!strcmp(argv[i], "--out") && argv[i + 1])
            folder = argv[++i];
        else if (!strcmp(argv[i], "--runtimes") && argv[i + 1])
            runtimes = argv[++i];
        else
            rounds = 0;
    }
    if (rounds < 1 || rounds > MOST_ROUNDS || patience < 1) {
        fputs(usage, stderr);
        return 2;
    }
    setenv("KPORT_BENCH_TURNS", "1", 1);
    if (getenv("KPORT_CPU_LEVEL"))
        callers_level = text_of("%s", getenv("KPORT_CPU_LEVEL"));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);
    result_list results = {0};
    bool has_failed = false;
    for (const row *next = rows; next < rows + row_count; next++) {
        if (!is_wanted(next, filters) || (device && strcmp(next->device, device) != 0))
            continue;
        result r = next->kind == GEOMETRIC_MEAN ? geometric_mean(next, results) : measure(next, (int)rounds);
        has_failed |= r.is_wrong || r.has_failed;
        PUSH(results, r);
        if (folder)
            write_figures(folder, results);
        print_result(&r);
    }
    return has_failed || !results.count;
}
