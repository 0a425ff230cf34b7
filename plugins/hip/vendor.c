/* Where HIP, from ROCm 5 to 7, differs from CUDA. */
#include "driver.h"
#include "gpu/gpu.h"
#include "hip/api.h"

#include <stdio.h>
#include <string.h>

enum { VERSION_MAJOR = 10000000, MOST_BLOCKS_YZ = 65535 };

#define POINTER(name, ...) gpu_result (*name)(__VA_ARGS__);
static struct {
    KP_VENDOR_CALLS(POINTER)
    const char *(*error_name)(gpu_result);
    gpu_result (*get_properties)(void *, int);
    size_t arch_at;
    int (*stream_device)(gpu_stream);
} hip;

const kp_gpu_vendor kp_vendor = {
    .is_hip = true,
    .libraries = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                       "libamdhip64.so", NULL},
    .advice = "install ROCm 5 or later, with its lib folder in the library path",
    .max_block_threads = hipDeviceAttributeMaxThreadsPerBlock,
    .max_threads_x = hipDeviceAttributeMaxBlockDimX,
    .max_blocks_x = hipDeviceAttributeMaxGridDimX,
    .max_shared = hipDeviceAttributeMaxSharedMemoryPerBlock,
    .warp_size = hipDeviceAttributeWarpSize,
    .units = hipDeviceAttributeMultiprocessorCount,
    .managed = hipDeviceAttributeManagedMemory,
    .cooperative = hipDeviceAttributeCooperativeLaunch,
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
    int version = 0;
    KP_TRY(kp_gpu_check(hip.hipRuntimeGetVersion(&version), "asking for HIP's version"));
    if (version < 5 * VERSION_MAJOR)
        return kp_fail(KP_ERR_UNAVAILABLE, "%s is HIP %d; %s", library_name, version / VERSION_MAJOR,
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

/* The processor must be the same. A feature that the image names must be too; one that it leaves out is free.
 */
int kp_vendor_rank_image(void *native, const kp_image *image) {
    const kp_gpu_device *device = native;
    size_t length = strcspn(image->target, ":");
    if (image->kind != KP_IMAGE_HSACO || length != strlen(device->info.target) ||
        strncmp(image->target, device->info.target, length) != 0)
        return 0;
    int rank = 1;
    for (const char *feature = image->target + length; *feature; feature += length, rank++) {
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
    if ((uintptr_t)stream == 2 ||
        (hip.stream_device && hip.stream_device(stream) != ((kp_gpu_device *)device)->id))
        return kp_fail(KP_ERR_INVALID,
                       "the stream is the per-thread one, or another device's; create one on this device");
    return KP_OK;
}
