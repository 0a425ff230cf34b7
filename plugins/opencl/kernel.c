/* Programs, kernels and launches. docs/blob.md has the calling convention. */
#include "opencl.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An entry aligns dynamic shared memory itself. A CPU runtime keeps a whole block on one thread's stack. */
enum { DYNAMIC_SLACK = 256, CPU_BLOCK_STACK_BYTES = 1 << 20, LOG_BYTES = 1200 };

typedef struct cl_entry {
    cl_kernel kernel;
    const kp_entry *spec;
    bool takes_shared;
    pthread_mutex_t lock; /* a kernel holds its arguments from the first to the enqueue */
    uint64_t memory_changes;
} cl_entry;

static int rank_image(void *native, const kp_image *image) {
    if (image->kind != KP_IMAGE_SPIRV)
        return 0;
    return strcmp(image->target, KP_TARGET_SPIRV_DIRECT) != 0 ? 1 : kp_cl_is_pocl(native) ? 0 : 2;
}

static kp_status fail_build(const kp_cl_device *device, cl_program program, cl_int code) {
    size_t size = 0;
    cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    kp_status status =
        kp_fail(KP_ERR_DRIVER, "clBuildProgram gave OpenCL error %d: %.*s", code, LOG_BYTES, log ? log : "");
    free(log);
    return status;
}

static kp_status load_image(void *native, const kp_image *image, void **out_image) {
    const kp_cl_device *device = native;
    *out_image = kp_cl_cache_find(device, image);
    if (*out_image)
        return KP_OK;
    cl_int code = 0;
    cl_program program = cl.clCreateProgramWithIL(device->context, image->bytes, image->size, &code);
    KP_TRY(kp_cl_check(code, "clCreateProgramWithIL"));
    code = cl.clBuildProgram(program, 1, &device->id, device->build_options, NULL, NULL);
    kp_status status = code ? fail_build(device, program, code) : KP_OK;
    if (status) {
        cl.clReleaseProgram(program);
        return status;
    }
    kp_cl_cache_keep(device, image, program);
    *out_image = program;
    return KP_OK;
}

static void unload_image(void *native, void *image) {
    (void)native;
    cl.clReleaseProgram(image);
}

static kp_status read_limits(const kp_cl_device *device, cl_entry *entry, kp_kernel_attrs *attrs) {
    const kp_entry *spec = entry->spec;
    size_t threads = 0;
    cl_ulong shared = 0, all_shared = attrs->static_shared_bytes + attrs->max_dynamic_shared_bytes;
    cl_uint count = 0;
    KP_TRY(KP_CL(clGetKernelInfo, entry->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    KP_TRY(KP_CL(clGetKernelWorkGroupInfo, entry->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof threads, &threads, NULL));
    KP_TRY(KP_CL(clGetKernelWorkGroupInfo, entry->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared,
                 &shared, NULL));
    if (spec->kind == KP_ENTRY_PLAIN && count != spec->arg_count && count != spec->arg_count + 1)
        return kp_fail(KP_ERR_INVALID, "'%s' has %u parameters, and was packed with %u", spec->symbol, count,
                       spec->arg_count);
    if (!device->is_gpu && spec->stack_bytes > CPU_BLOCK_STACK_BYTES)
        return kp_fail(KP_ERR_LIMIT, "'%s' needs %" PRIu64 " bytes of stack, and the limit is %d",
                       spec->symbol, spec->stack_bytes, CPU_BLOCK_STACK_BYTES);
    if (!device->is_gpu && spec->stack_bytes * threads > CPU_BLOCK_STACK_BYTES)
        threads = CPU_BLOCK_STACK_BYTES / spec->stack_bytes;
    if ((kp_idx)threads < attrs->max_block_threads)
        attrs->max_block_threads = (kp_idx)threads;
    if (shared > attrs->static_shared_bytes)
        attrs->static_shared_bytes = shared;
    entry->takes_shared = count > spec->arg_count;
    cl_ulong taken = attrs->static_shared_bytes + DYNAMIC_SLACK;
    attrs->max_dynamic_shared_bytes = entry->takes_shared && all_shared > taken ? all_shared - taken : 0;
    const cl_uint yes = true;
    for (cl_uint what = CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL;
         device->has_usm && what <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL; what++)
        if (spec->uses & KP_USES_INDIRECT)
            KP_TRY(KP_CL(clSetKernelExecInfo, entry->kernel, what, sizeof yes, &yes));
    return KP_OK;
}

static void unload_entry(void *native, void *handle) {
    (void)native;
    cl_entry *entry = handle;
    if (entry->kernel)
        cl.clReleaseKernel(entry->kernel);
    pthread_mutex_destroy(&entry->lock);
    free(entry);
}

static kp_status load_entry(void *native, void *image, const kp_entry *spec, kp_kernel_attrs *attrs,
                            void **out_entry) {
    cl_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return kp_fail_memory("a kernel");
    cl_int code = 0;
    *entry = (cl_entry){.kernel = cl.clCreateKernel(image, spec->symbol, &code),
                        .spec = spec,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    kp_status status =
        code ? kp_fail(KP_ERR_DRIVER, "clCreateKernel gave OpenCL error %d for '%s'", code, spec->symbol)
             : read_limits(native, entry, attrs);
    if (status)
        unload_entry(native, entry);
    else
        *out_entry = entry;
    return status;
}

/* Blocks may run one after another. */
static kp_status max_active_blocks(void *native, const kp_dispatch *dispatch, kp_idx *out_count) {
    (void)native, (void)dispatch;
    *out_count = 1;
    return KP_OK;
}

static kp_status set_pointer(const kp_cl_device *device, cl_kernel kernel, cl_uint index, const void *p) {
    cl_int code = (device->has_usm ? device->usm.clSetKernelArgMemPointerINTEL
                                   : cl.clSetKernelArgSVMPointer)(kernel, index, p);
    return code ? kp_fail(KP_ERR_DRIVER,
                          "argument %u, the pointer %p, gave OpenCL error %d; does it come from kp_alloc?",
                          index, p, code)
                : KP_OK;
}

static bool has_warps(const kp_entry *spec) {
    return spec->kind != KP_ENTRY_PLAIN && spec->uses & KP_FEATURE_WARP;
}

static kp_status set_tail(const kp_cl_device *device, const cl_entry *entry, const kp_dispatch *dispatch) {
    cl_kernel kernel = entry->kernel;
    cl_uint at = entry->spec->arg_count;
    const kp_workdiv *div = &dispatch->div;
    if (entry->spec->kind != KP_ENTRY_PLAIN) {
        const kp_idx elems[] = {div->elems.x, div->elems.y, div->elems.z};
        for (size_t i = 0; i < KP_COUNT(elems); i++)
            KP_TRY(KP_CL(clSetKernelArg, kernel, at++, sizeof *elems, &elems[i]));
        KP_TRY(set_pointer(device, kernel, at++, dispatch->globals));
        KP_TRY(set_pointer(device, kernel, at++, dispatch->report));
    }
    /* Before OpenCL 3.1 a size of 0 is an error. */
    if (entry->takes_shared)
        KP_TRY(KP_CL(clSetKernelArg, kernel, at++,
                     dispatch->shared_bytes ? dispatch->shared_bytes + DYNAMIC_SLACK : 4, NULL));
    const uint32_t shape[] = {(uint32_t)div->threads.x, (uint32_t)div->threads.y};
    for (size_t i = 0; has_warps(entry->spec) && i < KP_COUNT(shape); i++)
        KP_TRY(KP_CL(clSetKernelArg, kernel, at++, sizeof *shape, &shape[i]));
    return KP_OK;
}

static kp_status enqueue(const kp_cl_device *device, cl_command_queue queue, const kp_dispatch *dispatch,
                         cl_event *out_event) {
    const cl_entry *entry = dispatch->entry;
    for (cl_uint i = 0; i < entry->spec->arg_count; i++) {
        const kp_arg *arg = &entry->spec->args[i];
        const char *value = (const char *)dispatch->args + arg->offset;
        const void *p = NULL;
        if (arg->kind == KP_ARG_POINTER)
            memcpy((void *)&p, value, sizeof p);
        KP_TRY(arg->kind == KP_ARG_POINTER ? set_pointer(device, entry->kernel, i, p)
                                           : KP_CL(clSetKernelArg, entry->kernel, i, arg->size, value));
    }
    KP_TRY(set_tail(device, entry, dispatch));
    kp_vec blocks = dispatch->div.blocks, threads = dispatch->div.threads;
    if (has_warps(entry->spec))
        threads = KP_VEC(threads.x * threads.y * threads.z);
    const size_t local[] = {(size_t)threads.x, (size_t)threads.y, (size_t)threads.z};
    const size_t global[] = {local[0] * (size_t)blocks.x, local[1] * (size_t)blocks.y,
                             local[2] * (size_t)blocks.z};
    return KP_CL(clEnqueueNDRangeKernel, queue, entry->kernel,
                 global[2] > 1   ? 3
                 : global[1] > 1 ? 2
                                 : 1,
                 NULL, global, local, 0, NULL, out_event);
}

/* A runtime may need to be told of each allocation that no argument points into. kport cannot know which
 * those are, so it lists all. */
static kp_status enqueue_with_list(kp_cl_device *device, cl_command_queue queue, const kp_dispatch *dispatch,
                                   cl_event *out_event) {
    cl_entry *entry = dispatch->entry;
    pthread_rwlock_rdlock(&device->memory_lock);
    kp_status status = KP_OK;
    if (entry->memory_changes != device->memory_changes && device->block_count)
        status = KP_CL(clSetKernelExecInfo, entry->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                       device->block_count * sizeof(void *), (void *)device->starts);
    if (!status) {
        entry->memory_changes = device->memory_changes;
        status = enqueue(device, queue, dispatch, out_event);
    }
    pthread_rwlock_unlock(&device->memory_lock);
    return status;
}

static kp_status launch(void *native, void *stream, const kp_dispatch *dispatch) {
    kp_cl_device *device = native;
    cl_entry *entry = dispatch->entry;
    cl_event event = NULL;
    pthread_mutex_lock(&entry->lock);
    kp_status status = entry->spec->uses & KP_USES_INDIRECT && !device->has_usm
                           ? enqueue_with_list(device, stream, dispatch, &event)
                           : enqueue(device, stream, dispatch, &event);
    pthread_mutex_unlock(&entry->lock);
    return status ? status : kp_cl_start(device, stream, event);
}

void kp_cl_add_kernels(kp_backend *backend) {
    backend->rank_image = rank_image;
    backend->load_image = load_image;
    backend->unload_image = unload_image;
    backend->load_entry = load_entry;
    backend->unload_entry = unload_entry;
    backend->max_active_blocks = max_active_blocks;
    backend->launch = launch;
}
