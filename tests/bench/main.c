/* Runs each row's contenders in turns, each in a process of its own, and compares their medians. */
#include "rows.h"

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
    "usage: kport-bench [--rounds N] [--workers N] [--out FOLDER] [--runtimes FOLDER] [TEXT...]\n"
    "Runs the rows whose work or device has one of the TEXTs, or all.\n";
static const char *runtimes;

static const char *choose_vectors(const char *device) {
    bool is_avx2 = !strcmp(device, "avx2");
    if (is_avx2) {
        setenv("KPORT_CPU_LEVEL", "x86-64-v3", 1);
        setenv("CL_CONFIG_CPU_TARGET_ARCH", "core-avx2", 1);
    } else {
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
    int output, status;
} contender;

/* Lets it run until it stops itself, or ends. */
static void await_turn(contender *c) {
    if (waitpid(c->pid, &c->status, WUNTRACED) < 0 || !WIFSTOPPED(c->status))
        c->pid = 0;
}

static contender start(const char *name) {
    const char *work = strchr(name, ' ');
    contender c = {text_of("kport-bench-%.*s", (int)(work - name), name), 0,
                   memfd_create("output", MFD_CLOEXEC), -1};
    const char *command[] = {beside_program(c.program), work + 1, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, c.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, c.output, STDERR_FILENO);
    if (posix_spawn(&c.pid, *command, &actions, NULL, (char *const *)command, environ))
        c.pid = 0;
    else
        await_turn(&c);
    posix_spawn_file_actions_destroy(&actions);
    return c;
}

/* Returns what went wrong, or NULL. */
static const char *read_figures(const contender *c, double *out_value, double *out_checksum) {
    char *text = read_file(text_of("/proc/self/fd/%d", c->output)).data, *last_line = text, *end;
    close(c->output);
    for (end = text; (end = strchr(end, '\n')) && *++end;)
        last_line = end;
    if (c->status)
        return c->status < 0 ? text_of("%s was not built", c->program)
                             : text_of("%.*s", (int)strcspn(last_line, "(\n"), last_line);
    *out_value = strtod(last_line, &end);
    *out_checksum = strtod(end, NULL);
    return NULL;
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
        r->problem = r->problem ? r->problem : problem;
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

int main(int argc, char **argv) {
    const char *folder = NULL;
    long rounds = 5;
    words filters = {0};
    for (int i = 1; i < argc && argv[i]; i++) {
        if (*argv[i] != '-')
            PUSH(filters, argv[i]);
        else if (!strcmp(argv[i], "--rounds") && argv[i + 1])
            rounds = strtol(argv[++i], NULL, 10);
        else if (!strcmp(argv[i], "--workers") && argv[i + 1])
            set_workers(argv[++i]);
        else if (!strcmp(argv[i], "--out") && argv[i + 1])
            folder = argv[++i];
        else if (!strcmp(argv[i], "--runtimes") && argv[i + 1])
            runtimes = argv[++i];
        else
            rounds = 0;
    }
    if (rounds < 1 || rounds > MOST_ROUNDS) {
        fputs(usage, stderr);
        return 2;
    }
    setenv("KPORT_BENCH_TURNS", "1", 1);
    result_list results = {0};
    bool is_wrong = false;
    for (const row *next = rows; next < rows + row_count; next++) {
        if (!is_wanted(next, filters))
            continue;
        result r = next->kind == GEOMETRIC_MEAN ? geometric_mean(next, results) : measure(next, (int)rounds);
        print_result(&r);
        is_wrong |= r.is_wrong;
        PUSH(results, r);
    }
    if (folder) {
        stage_output(text_of("%s/speed.json", folder), results_as_json(results));
        stage_output(text_of("%s/speed.svg", folder), results_as_chart(results));
        commit_outputs();
    }
    return is_wrong || !results.count;
}
