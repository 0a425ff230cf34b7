/* One MPI rank: prints its share, its workers and its device. */
#include "cpu/ranks.h"
#include "pthreads/placement.h"

#include <mpi.h>
#include <stdio.h>

const kp_core *kp_services;

int main(void) {
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    kp_share share = kp_find_share();
    kp_device_info info;
    if (kp_device_describe("omp", 0, &info))
        return 1;
    int omp_workers = info.compute_units;
    if (kp_device_describe("pthreads", 0, &info))
        return 1;
    kp_device *device;
    kp_device_info chosen;
    if (kp_device_open("auto:local", &device) || kp_device_get_info(device, &chosen))
        return 1;
    printf("%d: %d of %d, %d and %d workers, %s, %s:%d\n", rank, share.index, share.count, info.compute_units,
           omp_workers, kp_own_cpus() ? "own cores" : "crowded", chosen.backend, chosen.index);
    MPI_Finalize();
    return 0;
}
