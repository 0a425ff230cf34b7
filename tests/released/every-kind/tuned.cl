/* One kernel for every vendor's compiler: as OpenCL C for SPIR-V, as CUDA for PTX and a cubin, as HIP for
 * HSACO, and as C for a host's shared object. */
#if defined __OPENCL_C_VERSION__
kernel void tuned(global int *x) {
    *x = 8;
}
#elif defined __cplusplus
extern "C" __attribute__((global)) void tuned(int *x) {
    *x = 8;
}
#else
#include <kport/image.h>
void tuned(const kp_cpu_grid *grid, kp_cpu_worker *worker, kp_idx first, kp_idx end) {
    **(int *const *)grid->args = 8;
}
#endif
