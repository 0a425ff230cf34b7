/* Where CUDA differs from HIP. kport uses each device's primary context, as the CUDA runtime does. */
#include "cuda/api.h"
#include "driver.h"
#include "gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POINTER(name, ...) gpu_result (*name)(__VA_ARGS__);
static struct {
    KP_VENDOR_CALLS(POINTER) KP_VENDOR_OPTIONAL_CALLS(POINTER)
} cuda;

const kp_gpu_vendor kp_vendor = {
    .libraries = (const char *const[]){"libcuda.so.1", NULL},
    .advice = "install NVIDIA's driver, for CUDA 11 or later",
    .max_block_threads = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    .max_threads_x = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
    .max_blocks_x = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
    .max_shared = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
    .warp_size = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
    .units = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
    /* Without this one, the host may not touch any managed memory while a kernel runs. */
    .managed = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
    .cooperative = CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
    .log_buffer = CU_JIT_ERROR_LOG_BUFFER,
    .log_size = CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    .default_shared_bytes = 48 << 10,
};

void kp_vendor_find_calls(void *library, const char **missing) {
#define FIND(name, ...) kp_driver_find(library, #name, (void *)&cuda.name, missing);
    KP_VENDOR_CALLS(FIND)
    const char *optional = NULL;
    missing = &optional;
    KP_VENDOR_OPTIONAL_CALLS(FIND)
}

const char *kp_vendor_error_name(gpu_result code) {
    const char *name = NULL;
    return cuda.cuGetErrorName(code, &name) ? NULL : name;
}

kp_status kp_vendor_start(const char *library_name) {
    gpu_result code = cuda.cuInit(0);
    if (code == 0)
        return KP_OK;
    const char *reason =
        code == CUDA_ERROR_STUB_LIBRARY
            ? "it is the toolkit's stub; take its folder out of the library path, and install NVIDIA's driver"
        : code == GPU_NO_DEVICE ? "there is no NVIDIA device, or CUDA_VISIBLE_DEVICES hides all"
        : code == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
            ? "it does not match the kernel's driver; reboot, or install the driver again"
            : kp_vendor_error_name(code);
    return kp_fail(KP_ERR_UNAVAILABLE, "%s gave CUDA error %d: %s", library_name, code,
                   reason ? reason : "it cannot start");
}

bool kp_vendor_is_fatal(gpu_result code, bool from_launch) {
    (void)from_launch;
    return code == CUDA_ERROR_CONTAINED || code == CUDA_ERROR_ILLEGAL_ADDRESS ||
           code == CUDA_ERROR_LAUNCH_TIMEOUT || code == CUDA_ERROR_ASSERT ||
           (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED) ||
           code == CUDA_ERROR_TENSOR_MEMORY_LEAK || code == CUDA_ERROR_MPS_CLIENT_TERMINATED ||
           code == CUDA_ERROR_EXTERNAL_DEVICE;
}

kp_status kp_vendor_describe(kp_gpu_device *device) {
    int major = 0, minor = 0;
    KP_TRY(kp_gpu_check(gpu.get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device->id),
                        "describing a device"));
    KP_TRY(kp_gpu_check(gpu.get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device->id),
                        "describing a device"));
    snprintf(device->info.target, sizeof device->info.target, "sm_%d%d", major, minor);
    return major >= 7 ? KP_OK
                      : kp_fail(KP_ERR_UNAVAILABLE, "%s is %s, and kport needs sm_70 or later",
                                device->info.name, device->info.target);
}

kp_status kp_vendor_open(kp_gpu_device *device) {
    return kp_gpu_check(cuda.cuDevicePrimaryCtxRetain(&device->context, device->id), "opening the device");
}

kp_status kp_vendor_enter(const kp_gpu_device *device, int *out_before) {
    *out_before = 0;
    return kp_gpu_check(cuda.cuCtxPushCurrent_v2(device->context), "making the device current");
}

void kp_vendor_leave(const kp_gpu_device *device, int before) {
    (void)device, (void)before;
    CUcontext popped;
    cuda.cuCtxPopCurrent_v2(&popped);
}

/* PTX also runs on later devices, a cubin or an `f` target within its major version, an `a` target on one. */
int kp_vendor_rank_image(void *device, const kp_image *image) {
    enum { CUBIN_BONUS = 10000 };
    bool is_cubin = image->kind == KP_IMAGE_CUBIN;
    if ((!is_cubin && image->kind != KP_IMAGE_PTX) || strncmp(image->target, "sm_", 3) != 0)
        return 0;
    char *suffix;
    long wanted = strtol(image->target + 3, &suffix, 10),
         own = strtol(((kp_gpu_device *)device)->info.target + 3, NULL, 10);
    bool runs = *suffix == 'a' ? wanted == own
                               : wanted <= own && ((!is_cubin && !*suffix) || wanted / 10 == own / 10);
    return runs && wanted > 0 ? (int)wanted * 2 + (*suffix != 0) + (is_cubin ? CUBIN_BONUS : 0) : 0;
}

/* The list ends where the driver calls the index invalid. */
bool kp_vendor_read_layout(const kp_gpu_image *image, gpu_function function, const char *symbol,
                           kp_gpu_layout *out) {
    (void)image, (void)symbol;
    for (out->count = 0; cuda.cuFuncGetParamInfo && out->count < KP_GPU_MOST_PARAMS; out->count++) {
        gpu_result code = cuda.cuFuncGetParamInfo(function, out->count, &out->params[out->count].offset,
                                                  &out->params[out->count].size);
        if (code)
            return code == GPU_INVALID_VALUE && out->count > 0;
    }
    return false;
}

gpu_result kp_vendor_allow_shared(gpu_function function, int bytes) {
    return cuda.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
}

gpu_result kp_vendor_copy(void *to, const void *from, size_t bytes, gpu_stream stream) {
    return cuda.cuMemcpyAsync(to, (void *)from, bytes, stream);
}

gpu_result kp_vendor_copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                               size_t row_bytes, size_t rows, gpu_stream stream) {
    kp_cuda_rows copy = {{.memory_type = CU_MEMORYTYPE_UNIFIED, .device = from, .pitch = from_pitch},
                         {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = to, .pitch = to_pitch},
                         row_bytes,
                         rows};
    return cuda.cuMemcpy2DAsync_v2(&copy, stream);
}

kp_status kp_vendor_check_stream(void *device, void *stream) {
    /* CU_STREAM_PER_THREAD is another stream in each thread, and a queue's work is started by several. */
    if ((uintptr_t)stream == 2)
        return kp_fail(KP_ERR_INVALID, "a queue cannot wrap the per-thread stream; create a stream for it");
    CUcontext context = NULL;
    gpu_result code;
    KP_GPU_ON(device, &code, cuda.cuStreamGetCtx(stream, &context));
    KP_TRY(kp_gpu_check(code, "asking for a stream's context"));
    return context == ((kp_gpu_device *)device)->context
               ? KP_OK
               : kp_fail(KP_ERR_INVALID,
                         "the stream is not of this device's primary context; create it there");
}
