/* The part of OpenCL that the plugin uses. tests/vendor holds it against Khronos's headers. */
#ifndef KP_OPENCL_API_H
#define KP_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

// clang-format off
#define KP_CL_CONSTANTS(X)                                                                                   \
    X(CL_COMPLETE, 0)                                                                                        \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                                  \
    X(CL_OUT_OF_RESOURCES, -5)                                                                               \
    X(CL_OUT_OF_HOST_MEMORY, -6)                                                                             \
    X(CL_INVALID_BUFFER_SIZE, -61)                                                                           \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)                                                                      \
    X(CL_DEVICE_TYPE_GPU, 4)                                                                                 \
    X(CL_DEVICE_TYPE, 0x1000)                                                                                \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                                                   \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                                                 \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                                                 \
    X(CL_DEVICE_ADDRESS_BITS, 0x100D)                                                                        \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                                                  \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                                                                    \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                                                     \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                                      \
    X(CL_DEVICE_NAME, 0x102B)                                                                                \
    X(CL_DRIVER_VERSION, 0x102D)                                                                             \
    X(CL_DEVICE_VERSION, 0x102F)                                                                             \
    X(CL_DEVICE_EXTENSIONS, 0x1030)                                                                          \
    X(CL_DEVICE_PLATFORM, 0x1031)                                                                            \
    X(CL_DEVICE_SVM_CAPABILITIES, 0x1053)                                                                    \
    X(CL_DEVICE_IL_VERSION, 0x105B)                                                                          \
    X(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 0x1069)                                                       \
    X(CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0x4108)                                                               \
    X(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 1)                                                                  \
    X(CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 2)                                                                    \
    X(CL_DEVICE_SVM_ATOMICS, 8)                                                                              \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)                                                              \
    X(CL_MEM_READ_WRITE, 1)                                                                                  \
    X(CL_MEM_SVM_FINE_GRAIN_BUFFER, 1 << 10)                                                                 \
    X(CL_MEM_SVM_ATOMICS, 1 << 11)                                                                           \
    X(CL_QUEUE_CONTEXT, 0x1090)                                                                              \
    X(CL_QUEUE_PROPERTIES, 0x1093)                                                                           \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1)                                                             \
    X(CL_QUEUE_PROFILING_ENABLE, 2)                                                                          \
    X(CL_PROGRAM_BINARY_SIZES, 0x1165)                                                                       \
    X(CL_PROGRAM_BINARIES, 0x1166)                                                                           \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                                                                          \
    X(CL_KERNEL_NUM_ARGS, 0x1191)                                                                            \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                                                     \
    X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                                                      \
    X(CL_KERNEL_EXEC_INFO_SVM_PTRS, 0x11B6)                                                                  \
    X(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 0x4200)                                                \
    X(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 0x4202)                                              \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                                             \
    X(CL_PROFILING_COMMAND_END, 0x1283)
// clang-format on

#ifndef KP_VENDOR_HEADERS
#define KP_ENUMERATOR(name, value) name = (value),
enum { KP_CL_CONSTANTS(KP_ENUMERATOR) };

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef struct cl_platform_ *cl_platform_id;
typedef struct cl_device_ *cl_device_id;
typedef struct cl_context_ *cl_context;
typedef struct cl_queue_ *cl_command_queue;
typedef struct cl_program_ *cl_program;
typedef struct cl_kernel_ *cl_kernel;
typedef struct cl_event_ *cl_event;
#endif

#define KP_CL_QUERY cl_uint, size_t, void *, size_t *
#define KP_CL_EVENTS cl_uint, const cl_event *, cl_event *

// clang-format off
#define KP_CL_CALLS(X)                                                                                       \
    X(cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                                        \
    X(cl_int, clGetDeviceIDs, cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *)                  \
    X(cl_int, clGetDeviceInfo, cl_device_id, KP_CL_QUERY)                                                    \
    X(void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)                        \
    X(cl_context, clCreateContext, const intptr_t *, cl_uint, const cl_device_id *,                          \
      void (*)(const char *, const void *, size_t, void *), void *, cl_int *)                                \
    X(void *, clSVMAlloc, cl_context, cl_ulong, size_t, cl_uint)                                             \
    X(void, clSVMFree, cl_context, void *)                                                                   \
    X(cl_int, clEnqueueSVMMemcpy, cl_command_queue, cl_uint, void *, const void *, size_t, KP_CL_EVENTS)     \
    X(cl_int, clEnqueueSVMMemFill, cl_command_queue, void *, const void *, size_t, size_t, KP_CL_EVENTS)     \
    X(cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *)                         \
    X(cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *, const size_t *,      \
      const unsigned char **, cl_int *, cl_int *)                                                            \
    X(cl_int, clGetProgramInfo, cl_program, KP_CL_QUERY)                                                     \
    X(cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *,                       \
      void (*)(cl_program, void *), void *)                                                                  \
    X(cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, KP_CL_QUERY)                                  \
    X(cl_int, clReleaseProgram, cl_program)                                                                  \
    X(cl_kernel, clCreateKernel, cl_program, const char *, cl_int *)                                         \
    X(cl_int, clGetKernelInfo, cl_kernel, KP_CL_QUERY)                                                       \
    X(cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, KP_CL_QUERY)                                \
    X(cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)                                      \
    X(cl_int, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)                                    \
    X(cl_int, clSetKernelExecInfo, cl_kernel, cl_uint, size_t, const void *)                                 \
    X(cl_int, clReleaseKernel, cl_kernel)                                                                    \
    X(cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,  \
      const size_t *, KP_CL_EVENTS)                                                                          \
    X(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id, const cl_ulong *,      \
      cl_int *)                                                                                              \
    X(cl_int, clGetCommandQueueInfo, cl_command_queue, KP_CL_QUERY)                                          \
    X(cl_int, clFlush, cl_command_queue)                                                                     \
    X(cl_int, clFinish, cl_command_queue)                                                                    \
    X(cl_int, clReleaseCommandQueue, cl_command_queue)                                                       \
    X(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue, KP_CL_EVENTS)                                   \
    X(cl_int, clEnqueueBarrierWithWaitList, cl_command_queue, KP_CL_EVENTS)                                  \
    X(cl_int, clWaitForEvents, cl_uint, const cl_event *)                                                    \
    X(cl_int, clGetEventInfo, cl_event, KP_CL_QUERY)                                                         \
    X(cl_int, clGetEventProfilingInfo, cl_event, KP_CL_QUERY)                                                \
    X(cl_int, clRetainEvent, cl_event)                                                                       \
    X(cl_int, clReleaseEvent, cl_event)

/* cl_intel_unified_shared_memory, which each platform has its own copy of. */
#define KP_CL_USM_CALLS(X)                                                                                   \
    X(void *, clHostMemAllocINTEL, cl_context, const cl_ulong *, size_t, cl_uint, cl_int *)                  \
    X(void *, clDeviceMemAllocINTEL, cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *)  \
    X(void *, clSharedMemAllocINTEL, cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *)  \
    X(cl_int, clMemFreeINTEL, cl_context, void *)                                                            \
    X(cl_int, clSetKernelArgMemPointerINTEL, cl_kernel, cl_uint, const void *)                               \
    X(cl_int, clEnqueueMemcpyINTEL, cl_command_queue, cl_uint, void *, const void *, size_t, KP_CL_EVENTS)   \
    X(cl_int, clEnqueueMemFillINTEL, cl_command_queue, void *, const void *, size_t, size_t, KP_CL_EVENTS)
// clang-format on

#endif
