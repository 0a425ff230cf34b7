/* An OpenCL layer that makes a CPU runtime behave as stricter devices do. KPORT_TEST_LAYER picks how:
 *   strict     a kernel faults on SVM that is neither an argument nor in its list of indirect allocations
 *   forgetful  the same, but the list is dropped, which shows that the fault is real
 *   usm        no fine-grained SVM, as on Intel's GPUs
 *   bare       no fine-grained SVM, and no extension: so no doubles, 64-bit atomics or warps */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, MOST_BLOCKS = 8192, MOST_KERNELS = 512, MOST_ARGS = 32 };

typedef struct block {
    char *start, *pages;
    size_t bytes;
    bool is_guarded;
} block;

typedef struct kernel_state {
    cl_kernel kernel;
    const void *args[MOST_ARGS], *listed[MOST_BLOCKS];
    size_t listed_count;
} kernel_state;

static cl_icd_dispatch below, own;
static const char *mode;
/* Commands run one at a time under it, so that only a kernel ever meets a guard. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block blocks[MOST_BLOCKS];
static size_t block_count;
static kernel_state kernels[MOST_KERNELS];

static kernel_state *state_of(cl_kernel kernel) {
    kernel_state *state = kernels;
    while (state->kernel && state->kernel != kernel)
        state++;
    state->kernel = kernel;
    return state;
}

static void *alloc(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
    bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    char *start = below.clSVMAlloc(context, flags, bytes + PAGE, alignment);
    if (!start)
        return NULL;
    char *pages = start + -(uintptr_t)start % PAGE;
    pthread_mutex_lock(&lock);
    blocks[block_count++] = (block){start, pages, bytes, !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)};
    pthread_mutex_unlock(&lock);
    return pages;
}

static void release(cl_context context, void *p) {
    pthread_mutex_lock(&lock);
    block *b = blocks;
    while (b->pages != p)
        b++;
    below.clSVMFree(context, b->start);
    *b = blocks[--block_count];
    pthread_mutex_unlock(&lock);
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *p) {
    pthread_mutex_lock(&lock);
    state_of(kernel)->args[index] = p;
    pthread_mutex_unlock(&lock);
    return below.clSetKernelArgSVMPointer(kernel, index, p);
}

static cl_int set_list(cl_kernel kernel, cl_kernel_exec_info what, size_t bytes, const void *list) {
    pthread_mutex_lock(&lock);
    if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS && !strcmp(mode, "strict")) {
        memcpy((void *)state_of(kernel)->listed, list, bytes);
        state_of(kernel)->listed_count = bytes / sizeof(void *);
    }
    pthread_mutex_unlock(&lock);
    return below.clSetKernelExecInfo(kernel, what, bytes, list);
}

static bool holds_any(const block *b, const void *const *pointers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((size_t)((const char *)pointers[i] - b->pages) < b->bytes)
            return true;
    return false;
}

static void guard(const kernel_state *state, int protection) {
    for (const block *b = blocks; b < blocks + block_count; b++)
        if (b->is_guarded && !holds_any(b, state->args, MOST_ARGS) &&
            !holds_any(b, state->listed, state->listed_count))
            mprotect(b->pages, b->bytes, protection);
}

#define EVENTS cl_uint count, const cl_event *waits, cl_event *event

static cl_int finish(cl_command_queue queue, const kernel_state *guarded, cl_int code) {
    below.clFinish(queue);
    if (guarded)
        guard(guarded, PROT_READ | PROT_WRITE);
    pthread_mutex_unlock(&lock);
    return code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *global, const size_t *local, EVENTS) {
    pthread_mutex_lock(&lock);
    guard(state_of(kernel), PROT_NONE);
    return finish(
        queue, state_of(kernel),
        below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, waits, event));
}

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                   EVENTS) {
    pthread_mutex_lock(&lock);
    return finish(queue, NULL,
                  below.clEnqueueSVMMemcpy(queue, blocking, to, from, bytes, count, waits, event));
}

static cl_int fill(cl_command_queue queue, void *p, const void *pattern, size_t pattern_bytes, size_t bytes,
                   EVENTS) {
    pthread_mutex_lock(&lock);
    return finish(queue, NULL,
                  below.clEnqueueSVMMemFill(queue, p, pattern, pattern_bytes, bytes, count, waits, event));
}

static cl_int describe(cl_device_id device, cl_device_info what, size_t size, void *value, size_t *out_size) {
    cl_int code = below.clGetDeviceInfo(device, what, size, value, out_size);
    if (!code && value && what == CL_DEVICE_SVM_CAPABILITIES)
        *(cl_device_svm_capabilities *)value = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (!code && value && what == CL_DEVICE_EXTENSIONS && !strcmp(mode, "bare"))
        *(char *)value = '\0';
    return code;
}

cl_int clGetLayerInfo(cl_layer_info what, size_t size, void *value, size_t *out_size) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (what != CL_LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (out_size)
        *out_size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *out_count,
                   const cl_icd_dispatch **out_table) {
    *out_count = count < sizeof own / sizeof(void *) ? count : sizeof own / sizeof(void *);
    memcpy(&below, target, *out_count * sizeof(void *));
    own = below;
    mode = getenv("KPORT_TEST_LAYER");
    if (!mode)
        return CL_INVALID_VALUE;
    if (!strcmp(mode, "usm") || !strcmp(mode, "bare")) {
        own.clGetDeviceInfo = describe;
    } else {
        own.clSVMAlloc = alloc;
        own.clSVMFree = release;
        own.clSetKernelArgSVMPointer = set_pointer;
        own.clSetKernelExecInfo = set_list;
        own.clEnqueueNDRangeKernel = launch;
        own.clEnqueueSVMMemcpy = copy;
        own.clEnqueueSVMMemFill = fill;
    }
    *out_table = &own;
    return CL_SUCCESS;
}
