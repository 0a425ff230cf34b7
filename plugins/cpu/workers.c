#include "workers.h"
#include "affinity.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kp_status kp_requested_workers(int *out_count) {
    const char *text = getenv("KPORT_THREADS");
    *out_count = 0;
    if (!text || !text[strspn(text, " \t\r\n")])
        return KP_OK;
    char *end;
    long count = strtol(text, &end, 10);
    if (count < 1 || count > KP_MAX_WORKERS || end[strspn(end, " \t\r\n")])
        return kp_fail(KP_ERR_INVALID, "KPORT_THREADS is '%s'; set it to a number from 1 to %d, or unset it",
                       text, KP_MAX_WORKERS);
    *out_count = (int)count;
    return KP_OK;
}

int kp_allowed_cpus(void) {
    kp_cpus cpus;
    kp_find_process_cpus(&cpus);
    int count = CPU_COUNT_S(sizeof cpus, cpus.sets);
    return count < 1 ? 1 : count < KP_MAX_WORKERS ? count : KP_MAX_WORKERS;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Up to two numbers; what is missing, or is "max", is 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char line[64] = "", *end;
    FILE *file = open_in(folder, name);
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    numbers[0] = strtoll(line, &end, 10);
    numbers[1] = strtoll(end, NULL, 10);
}

/* A quota on any ancestor counts. A container may see only the top of the path that /proc gives. */
static int within_group(const char *root, const char *mount, const char *group, int cpus) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount, group) >= PATH_MAX)
        return cpus;
    for (char *top = folder + strlen(root) + strlen(mount), *slash;; *slash = '\0') {
        long long limit[2], period[2];
        read_numbers(folder, "cpu.max", limit);
        if (limit[0] == 0) {
            read_numbers(folder, "cpu.cfs_quota_us", limit);
            read_numbers(folder, "cpu.cfs_period_us", period);
            limit[1] = period[0];
        }
        if (limit[0] > 0 && limit[1] > 0 && (limit[0] - 1) / limit[1] + 1 < cpus)
            cpus = (int)((limit[0] - 1) / limit[1] + 1);
        slash = strrchr(top, '/');
        if (!slash)
            return cpus;
    }
}

static bool has_cpu_controller(char *controllers) {
    for (char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, "cpu"))
            return true;
    return false;
}

int kp_within_quota(const char *root, int cpus) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return cpus;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            cpus = within_group(root, "/sys/fs/cgroup", group, cpus);
        else if (group && has_cpu_controller(controllers))
            cpus = within_group(root, "/sys/fs/cgroup/cpu", group, cpus);
    }
    fclose(file);
    return cpus;
}
