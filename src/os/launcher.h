/* What an MPI launcher tells a process about the ranks on its node. */
#ifndef KP_OS_LAUNCHER_H
#define KP_OS_LAUNCHER_H

#include <stdlib.h>

/* Names of variables. With a `node`, `count` is a list for all nodes, such as "4(x2),3". */
typedef struct kp_launcher {
    const char *rank, *count, *node;
} kp_launcher;

/* NULL where none started this process. */
static inline const kp_launcher *kp_find_launcher(void) {
    /* Slurm comes last: an mpirun inside a job leaves its variable the same in every rank. */
    static const kp_launcher launchers[] = {
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"}};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *rank = getenv(launchers[i].rank);
        if (rank && *rank)
            return &launchers[i];
    }
    return NULL;
}

#endif
