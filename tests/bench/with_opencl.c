/* The kernels in OpenCL C. Where kport's goes by elements, the runtime chooses its groups. */
#define CL_TARGET_OPENCL_VERSION 300
#include "bodies.h"
#include "contender.h"
#include "tool/tool.h"

#include <CL/cl.h>
#include <unistd.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static void check(cl_int code) {
    if (code)
        give_up("an OpenCL call failed");
}

void start_contender(const work *w) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code);
    const char *source =
        read_file(text_of(KP_SOURCE "/tests/bench/%s", w->opencl_source ? w->opencl_source : "by_hand.cl"))
            .data;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(code);
    /* A path in the options could not have a space. */
    check(chdir(KP_SOURCE "/tests/bench"));
    check(clBuildProgram(program, 1, &device, "-cl-std=CL3.0 -I .", NULL, NULL));
    kernel = clCreateKernel(program, w->kernel, &code);
    check(code);
}

void copy_out(void *to, const void *from, size_t size) {
    check(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, NULL, NULL));
}

void *copy_in(const void *from, size_t size) {
    void *p = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
    copy_out(p, from, size);
    return p;
}

void start_work(const work *w, void *const *buffers) {
    const size_t global[] = {(size_t)w->n, (size_t)w->n, (size_t)w->n};
    const size_t local[] = {w->rank == 1 ? BLOCK : TILE, TILE};
    check(clSetKernelArg(kernel, 0, sizeof w->n, &w->n));
    for (cl_uint i = 0; i < MOST_BUFFERS && buffers[i]; i++)
        check(clSetKernelArgSVMPointer(kernel, i + 1, buffers[i]));
    check(clEnqueueNDRangeKernel(queue, kernel, (cl_uint)w->rank, NULL, global, w->by_threads ? local : NULL,
                                 0, NULL, NULL));
}

void finish_work(void) {
    check(clFinish(queue));
}
