/* The ICD loader, its devices and its errors. */
#include "driver.h"
#include "opencl.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };
static const char library_name[] = "libOpenCL.so.1";

const kp_core *kp_services;
struct kp_cl_calls cl;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_device_id devices[MOST_DEVICES];
static cl_uint device_count;

kp_status kp_cl_check(cl_int code, const char *call) {
    if (code == 0)
        return KP_OK;
    bool is_memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                     code == CL_INVALID_BUFFER_SIZE;
    const char *meaning = is_memory                     ? " (out of memory)"
                          : code == CL_OUT_OF_RESOURCES ? " (out of resources)"
                                                        : "";
    return kp_fail(is_memory ? KP_ERR_NOMEM : KP_ERR_DRIVER, "%s gave OpenCL error %d%s", call, code,
                   meaning);
}

static kp_status find_calls(void *library) {
    if (!library)
        return kp_fail(KP_ERR_UNAVAILABLE, "cannot load %s (%s); install an OpenCL ICD loader", library_name,
                       dlerror());
    const char *missing = NULL;
#define FIND(result, name, ...) kp_driver_find(library, #name, (void *)&cl.name, &missing);
    KP_CL_CALLS(FIND)
    return missing ? kp_fail(KP_ERR_UNAVAILABLE, "%s has no %s; kport needs a loader for OpenCL 2.1 or later",
                             library_name, missing)
                   : KP_OK;
}

static kp_status find_devices(void) {
    void *library = kp_driver_open(library_name);
    KP_TRY(find_calls(library));
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_int code = cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        KP_TRY(kp_cl_check(code, "clGetPlatformIDs"));
    /* One broken platform must not hide the others. */
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && device_count < MOST_DEVICES; i++) {
        cl_uint found = 0, room = MOST_DEVICES - device_count;
        if (!cl.clGetDeviceIDs(platforms[i], UINT32_MAX, room, devices + device_count, &found))
            device_count += found < room ? found : room;
    }
    if (device_count)
        return KP_OK;
    KP_TRY(kp_cl_check_vendors(library));
    return kp_fail(
        KP_ERR_UNAVAILABLE,
        "%s finds %u platforms and no device; install an OpenCL runtime, or point OCL_ICD_VENDORS at one",
        library_name, count);
}

kp_status kp_cl_count_devices(int *out_count) {
    pthread_mutex_lock(&lock);
    kp_status status = device_count ? KP_OK : find_devices();
    if (!status)
        *out_count = (int)device_count;
    pthread_mutex_unlock(&lock);
    return status;
}

cl_device_id kp_cl_device_id(int index) {
    return devices[index];
}

static kp_backend backend = {.abi_major = KP_PLUGIN_ABI_MAJOR,
                             .struct_size = sizeof backend,
                             .count_devices = kp_cl_count_devices,
                             .describe_device = kp_cl_describe_device,
                             .open_device = kp_cl_open_device,
                             .prefers_elements = kp_cl_prefers_elements};

const kp_backend *kp_backend_query(const kp_core *core) {
    kp_cl_add_memory(&backend);
    kp_cl_add_kernels(&backend);
    kp_cl_add_streams(&backend);
    return kp_greet(core, &backend);
}
