#include "ranks.h"
#include "os/launcher.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 4096, MOST_WRAPPERS = 16 };

/* -1 for anything but digits. */
static long number_in(const char *text) {
    size_t digits = text ? strspn(text, "0123456789") : 0;
    return digits && digits < 10 && !text[digits] ? strtol(text, NULL, 10) : -1;
}

static long local_count(const kp_launcher *launcher) {
    char *list = getenv(launcher->count);
    if (!launcher->node || !list)
        return number_in(list);
    for (long node = number_in(getenv(launcher->node)); node >= 0; list++) {
        long count = strtol(list, &list, 10),
             repeats = strncmp(list, "(x", 2) ? 1 : strtol(list + 2, &list, 10);
        if (node < repeats)
            return count;
        node -= repeats;
        if (repeats < 1 || !(list = strchr(list, ',')))
            break;
    }
    return -1;
}

/* The number after `key` in a file of /proc/PID whose entries end in `separator`, or -1. */
static long read_entry(long pid, const char *name, int separator, const char *key) {
    char path[64], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    size_t room, length = strlen(key);
    long value = -1;
    while (value < 0 && getdelim(&entry, &room, separator, file) > 0)
        if (!strncmp(entry, key, length) && (entry[length] == '=' || entry[length] == ':'))
            value = strtol(entry + length + 1, NULL, 10);
    free(entry);
    fclose(file);
    return value;
}

/* The nearest ancestor that is not itself part of the rank, as a wrapper script is; 0 if it is hidden. */
static long launcher_of(long pid, const char *variable, long rank) {
    for (int depth = 0; depth < MOST_WRAPPERS; depth++) {
        pid = read_entry(pid, "status", '\n', "PPid");
        if (pid <= 0)
            break;
        if (read_entry(pid, "environ", '\0', variable) != rank)
            return pid;
    }
    return 0;
}

static bool has_mask(long pid, const cpu_set_t *mask) {
    cpu_set_t other;
    return pid > 0 && !sched_getaffinity((pid_t)pid, sizeof other, &other) && CPU_EQUAL(mask, &other);
}

/* Ranks that have not started yet are missed, which after MPI_Init none are. */
static kp_share count_peers(const char *variable, long own_rank, long launcher, const cpu_set_t *mask) {
    kp_share share = {0, 1};
    bool is_counted[MOST_RANKS] = {false};
    is_counted[own_rank] = true;
    DIR *processes = opendir("/proc");
    if (!processes)
        return share;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        long pid = number_in(entry->d_name);
        long rank = has_mask(pid, mask) ? read_entry(pid, "environ", '\0', variable) : -1;
        if (rank < 0 || rank >= MOST_RANKS || is_counted[rank] ||
            launcher_of(pid, variable, rank) != launcher)
            continue;
        is_counted[rank] = true;
        share.count++;
        share.index += rank < own_rank;
    }
    closedir(processes);
    return share;
}

kp_share kp_find_share(void) {
    const kp_launcher *names = kp_find_launcher();
    long rank = names ? number_in(getenv(names->rank)) : -1, count = names ? local_count(names) : -1;
    cpu_set_t mask;
    if (rank < 0 || rank >= count || count < 2 || count > MOST_RANKS ||
        sched_getaffinity(getpid(), sizeof mask, &mask))
        return (kp_share){0, 1};
    /* A launcher that binds nothing hands every rank its own mask. */
    long launcher = launcher_of(getpid(), names->rank, rank);
    if (has_mask(launcher, &mask) || CPU_COUNT(&mask) == sysconf(_SC_NPROCESSORS_ONLN))
        return (kp_share){(int)rank, (int)count};
    return count_peers(names->rank, rank, launcher, &mask);
}
