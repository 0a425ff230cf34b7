/* Where HIP, from ROCm 5 to 7, differs from CUDA. */
#include "driver.h"
#include "gpu/gpu.h"
#include "hip/api.h"
#include "os/switch.h"

#include <stdio.h>
#include <string.h>

enum { VERSION_MAJOR = 10000000, VERSION_MINOR = 100000, MOST_BLOCKS_YZ = 65535 };

#define POINTER(name, ...) gpu_result (*name)(__VA_ARGS__);
static struct {
    KP_VENDOR_CALLS(POINTER)
    const char *(*error_name)(gpu_result);
    gpu_result (*get_properties)(void *, int);
    size_t arch_at;
    int version;
    int (*stream_device)(gpu_stream);
} hip;

const kp_gpu_vendor kp_vendor = {
    .is_hip = true,
    .libraries = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                       "libamdhip64.so", NULL},
    .advice = "install ROCm 5 or later, and set ROCM_PATH if it is not in /opt/rocm",
    .home_variable = "ROCM_PATH",
    .usual_home = "/opt/rocm",
    .max_block_threads = hipDeviceAttributeMaxThreadsPerBlock,
    .max_threads_x = hipDeviceAttributeMaxBlockDimX,
    .max_blocks_x = hipDeviceAttributeMaxGridDimX,
    .max_shared = hipDeviceAttributeMaxSharedMemoryPerBlock,
    .warp_size = hipDeviceAttributeWarpSize,
    .units = hipDeviceAttributeMultiprocessorCount,
    .managed = hipDeviceAttributeManagedMemory,
    .cooperative = hipDeviceAttributeCooperativeLaunch,
    /* Before ROCm 6, a buffer is the one way that HIP documents. */
    .extra_end = KP_HIP_PARAM_END,
    .default_shared_bytes = UINT64_MAX,
};

void kp_vendor_find_calls(void *library, const char **missing) {
#define FIND(name, ...) kp_driver_find(library, #name, (void *)&hip.name, missing);
    KP_VENDOR_CALLS(FIND)
    kp_driver_find(library, "hipGetErrorName", (void *)&hip.error_name, missing);
    const char *optional = NULL;
    kp_driver_find(library, "hipGetStreamDeviceId", (void *)&hip.stream_device, &optional);
    kp_driver_find(library, "hipGetDevicePropertiesR0600", (void *)&hip.get_properties, &optional);
    hip.arch_at = hip.get_properties ? KP_HIP_6_ARCH_AT : KP_HIP_5_ARCH_AT;
    if (!hip.get_properties)
        kp_driver_find(library, "hipGetDeviceProperties", (void *)&hip.get_properties, missing);
}

const char *kp_vendor_error_name(gpu_result code) {
    return hip.error_name(code);
}

kp_status kp_vendor_start(const char *library_name) {
    if (kp_read_switch(KP_HIP_GRAPHS_SWITCH) == KP_SWITCH_UNCLEAR)
        return kp_fail(KP_ERR_INVALID, KP_UNCLEAR_SWITCH, KP_HIP_GRAPHS_SWITCH, getenv(KP_HIP_GRAPHS_SWITCH));
    KP_TRY(kp_gpu_check(hip.hipRuntimeGetVersion(&hip.version), "asking for HIP's version"));
    /* HIP 5 calls its graphs unfinished. */
    gpu.has_graphs &= hip.version >= 6 * VERSION_MAJOR;
    if (hip.version < 5 * VERSION_MAJOR)
        return kp_fail(KP_ERR_UNAVAILABLE, "%s is HIP %d; %s", library_name, hip.version / VERSION_MAJOR,
                       kp_vendor.advice);
    gpu_result code = hip.hipInit(0);
    if (code == 0)
        return KP_OK;
    bool has_none = code == GPU_NO_DEVICE || code == hipErrorInvalidDevice;
    return kp_fail(KP_ERR_UNAVAILABLE, "%s gave HIP error %d: %s", library_name, code,
                   has_none ? "there is no AMD device, or this user may not open /dev/kfd"
                            : hip.error_name(code));
}

/* From a launch, hipErrorLaunchFailure means only that the block was too large for the kernel. */
bool kp_vendor_is_fatal(gpu_result code, bool from_launch) {
    return code == hipErrorIllegalAddress || code == hipErrorLaunchTimeOut || code == hipErrorAssert ||
           (code == hipErrorLaunchFailure && !from_launch);
}

kp_status kp_vendor_describe(kp_gpu_device *device) {
    _Alignas(16) char properties[KP_HIP_PROPERTIES_BYTES] = "";
    kp_device_info *info = &device->info;
    KP_TRY(kp_gpu_check(hip.get_properties(properties, device->id), "describing a device"));
    const char *arch = properties + hip.arch_at;
    if (strncmp(arch, "gfx", 3) != 0)
        return kp_fail(KP_ERR_UNAVAILABLE,
                       "this HIP does not name the processor of %s where kport looks; upgrade kport",
                       info->name);
    snprintf(device->full_target, sizeof device->full_target, "%.250s", arch);
    snprintf(info->target, sizeof info->target, "%.*s", (int)strcspn(arch, ":"), arch);
    /* A device reports more than a launch can have. */
    info->max_grid_threads = KP_VEC(UINT32_MAX, UINT32_MAX, UINT32_MAX);
    info->max_blocks.y = info->max_blocks.y < MOST_BLOCKS_YZ ? info->max_blocks.y : MOST_BLOCKS_YZ;
    info->max_blocks.z = info->max_blocks.z < MOST_BLOCKS_YZ ? info->max_blocks.z : MOST_BLOCKS_YZ;
    return KP_OK;
}

kp_status kp_vendor_open(kp_gpu_device *device) {
    int before = 0;
    KP_TRY(kp_vendor_enter(device, &before));
    kp_vendor_leave(device, before);
    return KP_OK;
}

kp_status kp_vendor_enter(const kp_gpu_device *device, int *out_before) {
    gpu_result code = hip.hipGetDevice(out_before);
    return kp_gpu_check(code || *out_before == device->id ? code : hip.hipSetDevice(device->id),
                        "making the device current");
}

void kp_vendor_leave(const kp_gpu_device *device, int before) {
    if (before != device->id)
        hip.hipSetDevice(before);
}

/* The generic target that serves a processor. Older runtimes only call such an image invalid. */
static const char *generic_target(const char *processor) {
    static const char *const families[][2] = {{"gfx908", ""},
                                              {"gfx90a", ""},
                                              {"gfx90", "gfx9-generic"},
                                              {"gfx942", "gfx9-4-generic"},
                                              {"gfx950", "gfx9-4-generic"},
                                              {"gfx101", "gfx10-1-generic"},
                                              {"gfx103", "gfx10-3-generic"},
                                              {"gfx11", "gfx11-generic"},
                                              {"gfx120", "gfx12-generic"}};
    for (size_t i = 0; i < KP_COUNT(families) && hip.version >= 6 * VERSION_MAJOR + 3 * VERSION_MINOR; i++)
        if (!strncmp(processor, families[i][0], strlen(families[i][0])))
            return families[i][1];
    return "";
}

static bool is_built_for(const kp_image *image, const char *processor) {
    size_t length = strcspn(image->target, ":");
    return image->kind == KP_IMAGE_HSACO && length && length == strlen(processor) &&
           !strncmp(image->target, processor, length);
}

/* A feature that the image names must be the device's; one that it leaves out is free. */
int kp_vendor_rank_image(void *native, const kp_image *image) {
    enum { GENERIC = 1, EXACT = 100 };
    const kp_gpu_device *device = native;
    const char *processor = device->info.target;
    int rank = is_built_for(image, processor)                   ? EXACT
               : is_built_for(image, generic_target(processor)) ? GENERIC
                                                                : 0;
    size_t length = strcspn(image->target, ":");
    for (const char *feature = image->target + length; rank && *feature; feature += length, rank++) {
        length = 1 + strcspn(feature + 1, ":");
        if (!memmem(device->full_target, strlen(device->full_target), feature, length))
            return 0;
    }
    return rank;
}

/* All of a device's shared memory is there for the asking. */
gpu_result kp_vendor_allow_shared(gpu_function function, int bytes) {
    (void)function, (void)bytes;
    return 0;
}

gpu_result kp_vendor_copy(void *to, const void *from, size_t bytes, gpu_stream stream) {
    return hip.hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}

gpu_result kp_vendor_copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                               size_t row_bytes, size_t rows, gpu_stream stream) {
    return hip.hipMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, hipMemcpyDefault, stream);
}

kp_status kp_vendor_check_stream(void *device, void *stream) {
    /* hipStreamPerThread is another stream in each thread, and a queue's work is started by several. */
    int own = ((kp_gpu_device *)device)->id, found = (uintptr_t)stream == 2 ? -1 : own;
    /* The default stream is that of whichever device is current. */
    if (found == own && hip.stream_device)
        KP_GPU_ON(device, &found, hip.stream_device(stream));
    return found == own
               ? KP_OK
               : kp_fail(KP_ERR_INVALID,
                         "the stream is the per-thread one, or another device's; create one on this device");
}
