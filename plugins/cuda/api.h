/* What only CUDA's driver has. tests/vendor holds it against cuda.h. */
#ifndef KP_CUDA_API_H
#define KP_CUDA_API_H

#include "gpu/api.h"

// clang-format off
#define KP_VENDOR_CONSTANTS(X)                                                                               \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                                                                           \
    X(CUDA_ERROR_CONTAINED, 226)                                                                             \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                                       \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                                        \
    X(CUDA_ERROR_ASSERT, 710)                                                                                \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                                  \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                         \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                                                    \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                                                \
    X(CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                                                 \
    X(CUDA_ERROR_EXTERNAL_DEVICE, 911)                                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                          \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                                 \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                                     \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                      \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                      \
    X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)                                                     \
    X(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                                                            \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                             \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                                    \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                            \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                                 \
    X(CU_MEMORYTYPE_UNIFIED, 4)

#define KP_VENDOR_CALLS(X)                                                                                   \
    X(cuInit, unsigned)                                                                                      \
    X(cuGetErrorName, gpu_result, const char **)                                                             \
    X(cuDevicePrimaryCtxRetain, CUcontext *, int)                                                            \
    X(cuCtxPushCurrent_v2, CUcontext)                                                                        \
    X(cuCtxPopCurrent_v2, CUcontext *)                                                                       \
    X(cuStreamGetCtx, gpu_stream, CUcontext *)                                                               \
    X(cuFuncSetAttribute, gpu_function, gpu_function_attribute, int)                                         \
    X(cuMemcpyAsync, gpu_address, gpu_address, size_t, gpu_stream)                                           \
    X(cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *, gpu_stream)

/* From CUDA 12.4 on. */
#define KP_VENDOR_OPTIONAL_CALLS(X) X(cuFuncGetParamInfo, gpu_function, size_t, size_t *, size_t *)
// clang-format on

/* CUDA_MEMCPY2D, which has the same fields for its source and its destination. */
typedef struct kp_cuda_rows {
    struct kp_cuda_side {
        size_t x, y;
        int memory_type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t row_bytes, rows;
} kp_cuda_rows;

#ifndef KP_VENDOR_HEADERS
enum { KP_VENDOR_CONSTANTS(KP_ENUMERATOR) };
typedef void *CUcontext;
typedef kp_cuda_rows CUDA_MEMCPY2D;
#endif

#endif
