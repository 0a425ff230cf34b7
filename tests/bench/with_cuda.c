/* by_hand.cu, through the driver alone. Its PTX is packed into by_hand.kpb, beside this program. */
#include "contender.h"
#include "sizes.h"
#include "tool/tool.h"

#include <cuda.h>

static CUstream stream;
static CUfunction function;

static void check(CUresult code) {
    if (code)
        give_up(text_of("a CUDA call gave error %d", code));
}

void start_contender(const work *w) {
    CUdevice device;
    CUcontext context;
    CUmodule module = NULL;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxPushCurrent(context));
    check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    kp_blob blob = read_blob(beside_program("by_hand.kpb"));
    for (const kp_blob_image *image = blob.images; image < blob.images + blob.image_count; image++)
        if (image->flags & KP_IMAGE_PACKED && !module) {
            /* The driver wants it aligned, and ended by a NUL. */
            const char *ptx = text_of("%.*s", (int)image->code.size, (const char *)image->code.bytes);
            check(cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL));
        }
    check(cuModuleGetFunction(&function, module, w->kernel));
}

void finish_work(void) {
    check(cuStreamSynchronize(stream));
}

void copy_out(void *to, const void *from, size_t size) {
    check(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, stream));
    finish_work();
}

void *copy_in(const void *from, size_t size) {
    CUdeviceptr p;
    check(cuMemAlloc(&p, size));
    copy_out((void *)p, from, size);
    return (void *)p;
}

void start_work(const work *w, void *const *buffers) {
    void *params[] = {(void *)&w->n, (void *)&buffers[0], (void *)&buffers[1], (void *)&buffers[2]};
    unsigned n = (unsigned)w->n,
             x = !buffers[0]     ? 1
                 : w->rank == 1  ? BLOCK
                 : w->by_threads ? TILE
                                 : 64,
             y = w->rank == 1 ? 1 : BLOCK / x;
    check(cuLaunchKernel(function, (n + x - 1) / x, w->rank == 1 ? 1 : n / y, 1, x, y, 1, 0, stream,
                         buffers[0] ? params : NULL, NULL));
}
