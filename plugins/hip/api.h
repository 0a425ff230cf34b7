/* What only HIP has. tests/vendor holds it against hip_runtime_api.h. */
#ifndef KP_HIP_API_H
#define KP_HIP_API_H

#include "gpu/api.h"

// clang-format off
/* These have not changed from ROCm 5.0 to 7. */
#define KP_VENDOR_CONSTANTS(X)                                                                               \
    X(hipErrorInvalidDevice, 101)                                                                            \
    X(hipErrorIllegalAddress, 700)                                                                           \
    X(hipErrorLaunchTimeOut, 702)                                                                            \
    X(hipErrorAssert, 710)                                                                                   \
    X(hipErrorLaunchFailure, 719)                                                                            \
    X(hipDeviceAttributeCooperativeLaunch, 10)                                                               \
    X(hipDeviceAttributeManagedMemory, 24)                                                                   \
    X(hipDeviceAttributeMaxBlockDimX, 26)                                                                    \
    X(hipDeviceAttributeMaxGridDimX, 29)                                                                     \
    X(hipDeviceAttributeMaxThreadsPerBlock, 56)                                                              \
    X(hipDeviceAttributeMultiprocessorCount, 63)                                                             \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74)                                                         \
    X(hipDeviceAttributeWarpSize, 87)                                                                        \
    X(hipMemcpyDefault, 4)

#define KP_VENDOR_CALLS(X)                                                                                   \
    X(hipInit, unsigned)                                                                                     \
    X(hipRuntimeGetVersion, int *)                                                                           \
    X(hipGetDevice, int *)                                                                                   \
    X(hipSetDevice, int)                                                                                     \
    X(hipMemcpyAsync, void *, const void *, size_t, hipMemcpyKind, gpu_stream)                               \
    X(hipMemcpy2DAsync, void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, gpu_stream)
// clang-format on

/* Where gcnArchName lies in the properties of hipGetDeviceProperties, and of hipGetDevicePropertiesR0600. */
enum {
    KP_HIP_5_ARCH_AT = 396,
    KP_HIP_6_ARCH_AT = 1160,
    KP_HIP_PROPERTIES_BYTES = 8192,
    KP_HIP_PARAM_END = 3
};

#ifndef KP_VENDOR_HEADERS
enum { KP_VENDOR_CONSTANTS(KP_ENUMERATOR) };
typedef int hipMemcpyKind;
#endif

#endif
