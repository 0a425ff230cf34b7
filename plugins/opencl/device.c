/* What a device can do. From OpenCL 3.0 on nearly all of it is optional, so each part is asked for. */
#include "opencl.h"
#include "os/switch.h"
#include "user_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 16384, MOST_THREADS = 1024 };

/* 0 for what the device does not know. */
static uint64_t number(cl_device_id id, cl_uint what) {
    uint64_t value = 0;
    return cl.clGetDeviceInfo(id, what, sizeof value, &value, NULL) ? 0 : value;
}

static const char *text(cl_device_id id, cl_uint what, char buffer[TEXT_BYTES]) {
    return cl.clGetDeviceInfo(id, what, TEXT_BYTES, buffer, NULL) ? "" : buffer;
}

static bool has_text(cl_device_id id, cl_uint what, const char *part) {
    char buffer[TEXT_BYTES];
    return strstr(text(id, what, buffer), part);
}

static bool is_version_2(cl_device_id id) {
    return has_text(id, CL_DEVICE_VERSION, "OpenCL 2.");
}

static bool wants_usm(cl_device_id id) {
    return !(number(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) &&
           has_text(id, CL_DEVICE_EXTENSIONS, "cl_intel_unified_shared_memory");
}

static const char *missing_basic(cl_device_id id) {
    if (!has_text(id, CL_DEVICE_IL_VERSION, "SPIR-V"))
        return "SPIR-V";
    if (number(id, CL_DEVICE_ADDRESS_BITS) != 64)
        return "64-bit addresses";
    if (!is_version_2(id) && !number(id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT))
        return "the generic address space";
    return number(id, CL_DEVICE_SVM_CAPABILITIES) || wants_usm(id) ? NULL : "shared virtual memory";
}

static kp_idx threads_within(uint64_t limit) {
    return limit < MOST_THREADS ? (kp_idx)limit : MOST_THREADS;
}

/* Warps need a size that the kernel can fix, and shuffles. */
static void describe_warps(cl_device_id id, kp_device_info *info) {
    size_t sizes[8192] = {0}; /* PoCL lists every number up to its largest block */
    if (has_text(id, CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle") ||
        has_text(id, CL_DEVICE_EXTENSIONS, "cl_intel_subgroups"))
        cl.clGetDeviceInfo(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
    for (size_t i = 0; i < KP_COUNT(sizes); i++)
        if (sizes[i] <= 64 && !(sizes[i] & (sizes[i] - 1)))
            info->warp_sizes |= (uint32_t)sizes[i];
    if (info->warp_sizes)
        info->features |= KP_FEATURE_WARP;
    else
        info->warp_sizes = 1;
    info->warp_size = info->warp_sizes & 32 ? 32 : 1 << (31 - __builtin_clz(info->warp_sizes));
}

kp_status kp_cl_describe_device(int index, kp_device_info *info) {
    cl_device_id id = kp_cl_device_id(index);
    char buffer[TEXT_BYTES];
    snprintf(info->name, sizeof info->name, "%.127s", text(id, CL_DEVICE_NAME, buffer));
    for (size_t end = strlen(info->name); end && info->name[end - 1] == ' ';)
        info->name[--end] = '\0';
    const char *missing = missing_basic(id);
    if (missing)
        return kp_fail(KP_ERR_UNAVAILABLE,
                       "%s is unusable, since it lacks %s; PoCL 7 and Intel's runtimes have it", info->name,
                       missing);
    size_t threads[8] = {0};
    KP_TRY(KP_CL(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof threads, threads, NULL));
    snprintf(info->target, sizeof info->target, "spirv");
    info->is_gpu = number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
    info->features = KP_FEATURE_COOPERATIVE;
    if (has_text(id, CL_DEVICE_EXTENSIONS, "cl_khr_fp64"))
        info->features |= KP_FEATURE_DOUBLE;
    if (has_text(id, CL_DEVICE_EXTENSIONS, "cl_khr_int64_extended_atomics"))
        info->features |= KP_FEATURE_ATOMIC64;
    if (number(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER || wants_usm(id))
        info->features |= KP_FEATURE_MANAGED;
    describe_warps(id, info);
    info->compute_units = (int32_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    /* OpenCL states no limit on a grid. Runtimes count along each axis in 32 bits. */
    info->max_blocks = KP_VEC(INT32_MAX, INT32_MAX, INT32_MAX);
    info->max_grid_threads = KP_VEC(UINT32_MAX, UINT32_MAX, UINT32_MAX);
    info->max_threads =
        KP_VEC(threads_within(threads[0]), threads_within(threads[1]), threads_within(threads[2]));
    info->max_block_threads = threads_within(number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    info->max_shared_bytes = number(id, CL_DEVICE_LOCAL_MEM_SIZE);
    return KP_OK;
}

bool kp_cl_is_pocl(const kp_cl_device *device) {
    return has_text(device->id, CL_DEVICE_VERSION, "PoCL");
}

/* On a CPU, PoCL vectorises a thread's own loop, and Intel's runtime only across threads. The wrong choice
 * costs up to ten times. */
bool kp_cl_prefers_elements(void *device) {
    const kp_cl_device *opened = device;
    return !opened->is_gpu && kp_cl_is_pocl(opened);
}

static kp_cl_runtime runtime_of(const kp_cl_device *device) {
    if (!device->is_gpu && has_text(device->id, CL_DRIVER_VERSION, "2026.22."))
        return KP_CL_INTEL_CPU_2026_2;
    return kp_cl_is_pocl(device) ? KP_CL_POCL : KP_CL_ANY_RUNTIME;
}

static kp_status find_usm(kp_cl_device *device) {
    cl_platform_id platform = NULL;
    KP_TRY(KP_CL(clGetDeviceInfo, device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform,
                 NULL));
    bool is_whole = true;
#define FIND(result, name, ...)                                                                              \
    is_whole &= (*(void **)&device->usm.name =                                                               \
                     cl.clGetExtensionFunctionAddressForPlatform(platform, #name)) != NULL;
    KP_CL_USM_CALLS(FIND)
    return is_whole ? KP_OK
                    : kp_fail(KP_ERR_UNAVAILABLE,
                              "the runtime names cl_intel_unified_shared_memory, and lacks its functions");
}

static kp_status set_up_cache(kp_cl_device *device) {
    static const char name[] = "KPORT_OPENCL_CACHE";
    if (kp_read_switch(name) == KP_SWITCH_UNCLEAR)
        return kp_fail(KP_ERR_INVALID, KP_UNCLEAR_SWITCH, name, getenv(name));
    /* PoCL has a cache of its own, and asked for a binary it would compile every kernel. */
    device->caches_programs = kp_read_switch(name) != KP_SWITCH_OFF && !kp_cl_is_pocl(device);
    static const cl_uint parts[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    char buffer[TEXT_BYTES], *end = device->identity;
    for (size_t i = 0; i < KP_COUNT(parts); i++)
        end += sprintf(end, "%.250s\n", text(device->id, parts[i], buffer));
    const char *extensions = text(device->id, CL_DEVICE_EXTENSIONS, buffer);
    sprintf(end, "%" PRIx64 "\n%s", kp_hash(extensions, strlen(extensions)), device->build_options);
    return KP_OK;
}

kp_status kp_cl_open_device(int index, void **out_device) {
    cl_device_id id = kp_cl_device_id(index);
    kp_cl_device *device = malloc(sizeof *device);
    if (!device)
        return kp_fail_memory("a device");
    *device = (kp_cl_device){.id = id,
                             .is_gpu = number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU,
                             .svm = number(id, CL_DEVICE_SVM_CAPABILITIES),
                             .most_alloc_bytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                             .has_usm = wants_usm(id),
                             .memory_lock = PTHREAD_RWLOCK_INITIALIZER,
                             .stream_lock = PTHREAD_MUTEX_INITIALIZER};
    if (number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        snprintf(device->build_options, sizeof device->build_options,
                 "-cl-fp32-correctly-rounded-divide-sqrt");
    cl_int code = 0;
    kp_status status = device->has_usm ? find_usm(device) : KP_OK;
    if (!status)
        status = kp_cl_apply_quirks(device, runtime_of(device), is_version_2(id));
    if (!status)
        status = set_up_cache(device);
    if (!status) {
        device->context = cl.clCreateContext(NULL, 1, &id, NULL, NULL, &code);
        status = kp_cl_check(code, "clCreateContext");
    }
    if (status)
        free(device);
    else
        *out_device = device;
    return status;
}
