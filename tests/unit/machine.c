/* What the CPU plugins learn of a machine, on made-up ones. */
#include "cpu/level.h"
#include "cpu/workers.h"
#include "pthreads/placement.h"
#include "testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

TEST(the_level_needs_the_cpu_and_the_system) {
    const kp_x86_features nehalem = {0x009ce3bd, 0, 1, 0}, haswell = {0x7ffafbff, 0x000027ab, 0x21, 7},
                          skylake_x = {0x7ffefbff, 0xd39ffffb, 0x121, 0xff};
    assert_int_equal(kp_x86_level((kp_x86_features){0}), 1);
    assert_int_equal(kp_x86_level(nehalem), 2);
    assert_int_equal(kp_x86_level(haswell), 3);
    assert_int_equal(kp_x86_level(skylake_x), 4);
    const struct {
        kp_x86_features lost;
        int level;
    } losses[] = {{{0, 0, 0, 0x80}, 3},     {{0, 0, 0, 0x20}, 3},    {{0, 1U << 31, 0, 0}, 3},
                  {{0, 1U << 30, 0, 0}, 3}, {{0, 0, 0, 4}, 2},       {{1U << 12, 0, 0, 0}, 2},
                  {{1U << 27, 0, 0, 0}, 2}, {{0, 1U << 8, 0, 0}, 2}, {{0, 0, 0x20, 0}, 2},
                  {{1U << 23, 0, 0, 0}, 1}};
    for (size_t i = 0; i < LENGTH(losses); i++) {
        kp_x86_features lost = losses[i].lost, all = skylake_x;
        assert_int_equal(
            kp_x86_level((kp_x86_features){all.leaf1_ecx & ~lost.leaf1_ecx, all.leaf7_ebx & ~lost.leaf7_ebx,
                                           all.extended1_ecx & ~lost.extended1_ecx, all.xcr0 & ~lost.xcr0}),
            losses[i].level);
    }
}

static char root[64];

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

TEST(the_tightest_quota_sets_the_workers) {
    snprintf(root, sizeof root, "/tmp/kport-cgroup-XXXXXX");
    assert_non_null(mkdtemp(root));
    assert_int_equal(kp_within_quota(root, 64), 64);
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    assert_int_equal(kp_within_quota(root, 64), 64);
    put("sys/fs/cgroup/job/cpu.max", "200000 100000\n");
    assert_int_equal(kp_within_quota(root, 64), 2);
    assert_int_equal(kp_within_quota(root, 1), 1);
    put("sys/fs/cgroup/job/step/cpu.max", "5000 100000\n");
    assert_int_equal(kp_within_quota(root, 64), 1);
    put("proc/self/cgroup", "5:cpuset:/job\n4:cpu,cpuacct:/docker/x\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "350000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(kp_within_quota(root, 64), 4);
    nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static kp_place places[300];

static void cut(const char *machine, const char *allowed_cpus, int count) {
    hwloc_topology_t topology;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    assert_false(hwloc_topology_init(&topology) || hwloc_topology_set_synthetic(topology, machine) ||
                 hwloc_topology_load(topology));
    hwloc_bitmap_list_sscanf(allowed, allowed_cpus);
    kp_places_cut(topology, allowed, count, places);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
}

TEST(workers_spread_over_cores_and_keep_to_their_node) {
    const char *const large = "pack:2 numa:4 l3:4 core:8 pu:2";
    cut(large, "0-511", 256);
    for (size_t i = 0; i < 256; i++) {
        assert_true(CPU_COUNT(&places[i].cpus) == 2 && CPU_ISSET(2 * i, &places[i].cpus) &&
                    CPU_ISSET(2 * i + 1, &places[i].cpus));
        assert_int_equal(places[i].node, i / 32);
    }
    cut(large, "0-511", 8);
    for (int i = 0; i < 8; i++)
        assert_true(places[i].node == i && CPU_COUNT(&places[i].cpus) == 64);
}

TEST(workers_keep_to_the_mask_and_a_crowd_is_unbound) {
    cut("pack:2 numa:1 core:4 pu:1", "2-5", 4);
    for (size_t i = 0; i < 4; i++)
        assert_true(CPU_COUNT(&places[i].cpus) == 1 && CPU_ISSET(i + 2, &places[i].cpus) &&
                    places[i].node == (int)i / 2);
    cut("pack:2 numa:1 core:4 pu:1", "2-5", 5);
    for (int i = 0; i < 5; i++)
        assert_int_equal(CPU_COUNT(&places[i].cpus), 0);
}

static const char *share_of(const char *machine, const char *allowed_cpus, int index, int count) {
    static char text[64];
    hwloc_topology_t topology;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    assert_false(hwloc_topology_init(&topology) || hwloc_topology_set_synthetic(topology, machine) ||
                 hwloc_topology_load(topology));
    hwloc_bitmap_list_sscanf(allowed, allowed_cpus);
    bool has_share = kp_take_share(topology, (kp_share){index, count}, allowed);
    hwloc_bitmap_list_snprintf(text, sizeof text, allowed);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
    return has_share ? text : "none";
}

TEST(ranks_take_whole_cores_apart) {
    const char *const machine = "pack:2 numa:1 core:4 pu:2(indexes=2*8:1*2)";
    assert_string_equal(share_of(machine, "0-15", 0, 1), "0-15");
    assert_string_equal(share_of(machine, "0-15", 1, 2), "4-7,12-15");
    assert_string_equal(share_of(machine, "0-15", 0, 3), "0-1,8-9");
    assert_string_equal(share_of(machine, "0-15", 1, 3), "2-4,10-12");
    assert_string_equal(share_of(machine, "0-15", 2, 3), "5-7,13-15");
    assert_string_equal(share_of(machine, "4-7", 1, 2), "6-7");
    assert_string_equal(share_of(machine, "0-15", 7, 8), "7,15");
    assert_string_equal(share_of(machine, "0-15", 0, 9), "none");
    assert_string_equal(share_of("pack:1 pu:4", "0-3", 1, 2), "2-3");
}

static int share_with(const char *const *variables) {
    for (const char *const *pair = variables; *pair; pair += 2)
        setenv(pair[0], pair[1], 1);
    kp_share share = kp_find_share();
    for (const char *const *pair = variables; *pair; pair += 2)
        unsetenv(pair[0]);
    return 100 * share.index + share.count;
}

#define SHARE(...) share_with((const char *const[]){__VA_ARGS__, NULL})
#define SLURM(list, node) SHARE("SLURM_LOCALID", "1", "SLURM_STEP_TASKS_PER_NODE", list, "SLURM_NODEID", node)

TEST(each_launcher_gives_the_share) {
    assert_int_equal(SHARE(NULL), 1);
    assert_int_equal(SHARE("OMPI_COMM_WORLD_LOCAL_RANK", "2", "OMPI_COMM_WORLD_LOCAL_SIZE", "3"), 203);
    assert_int_equal(SHARE("MPI_LOCALRANKID", "1", "MPI_LOCALNRANKS", "4", "SLURM_LOCALID", "0"), 104);
    assert_int_equal(SLURM("2", "0"), 102);
    assert_int_equal(SLURM("4(x2),3,8(x10)", "1"), 104);
    assert_int_equal(SLURM("4(x2),3,8(x10)", "2"), 103);
    assert_int_equal(SLURM("4(x2),3,8(x10)", "12"), 108);
    const int unshared[] = {SLURM("4(x2)", "2"),
                            SLURM("4(x-1),4", "0"),
                            SLURM("", "0"),
                            SLURM("4", "x"),
                            SHARE("SLURM_LOCALID", "0"),
                            SHARE("MPI_LOCALRANKID", "4", "MPI_LOCALNRANKS", "4"),
                            SHARE("MPI_LOCALRANKID", "0", "MPI_LOCALNRANKS", "many")};
    for (size_t i = 0; i < LENGTH(unshared); i++)
        assert_int_equal(unshared[i], 1);
}

const kp_core *kp_services;

RUN_TESTS(T(the_level_needs_the_cpu_and_the_system), T(the_tightest_quota_sets_the_workers),
          T(workers_spread_over_cores_and_keep_to_their_node),
          T(workers_keep_to_the_mask_and_a_crowd_is_unbound), T(ranks_take_whole_cores_apart),
          T(each_launcher_gives_the_share))
