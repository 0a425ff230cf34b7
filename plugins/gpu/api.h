/* The calls that CUDA's driver and HIP have in the same shape. tests/vendor holds them against both headers.
 */
#ifndef KP_GPU_API_H
#define KP_GPU_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef KP_VENDOR_HEADERS
#define KP_ENUMERATOR(name, value) name = (value),

typedef int gpu_result, gpu_attribute, gpu_function_attribute, gpu_jit_option, gpu_capture_mode;
typedef unsigned gpu_word;
typedef void *gpu_address, *gpu_stream, *gpu_event, *gpu_module, *gpu_function, *gpu_graph, *gpu_ready_graph;
#endif

#define KP_GPU_GRID                                                                                          \
    gpu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, gpu_stream

// clang-format off
/* kport's name, CUDA's, HIP's, and the parameters. A plain CUDA name would find the ABI of before 2010. */
#define KP_GPU_CALLS(X)                                                                                      \
    X(count_devices, cuDeviceGetCount, hipGetDeviceCount, int *)                                             \
    X(get_device, cuDeviceGet, hipDeviceGet, int *, int)                                                     \
    X(get_name, cuDeviceGetName, hipDeviceGetName, char *, int, int)                                         \
    X(get_total_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, size_t *, int)                               \
    X(get_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, int *, gpu_attribute, int)                 \
    X(get_free_memory, cuMemGetInfo_v2, hipMemGetInfo, size_t *, size_t *)                                   \
    X(alloc, cuMemAlloc_v2, hipMalloc, gpu_address *, size_t)                                                \
    X(alloc_host, cuMemHostAlloc, hipHostMalloc, void **, size_t, unsigned)                                  \
    X(alloc_managed, cuMemAllocManaged, hipMallocManaged, gpu_address *, size_t, unsigned)                   \
    X(free, cuMemFree_v2, hipFree, gpu_address)                                                              \
    X(free_host, cuMemFreeHost, hipHostFree, void *)                                                         \
    X(fill8, cuMemsetD8Async, hipMemsetD8Async, gpu_address, unsigned char, size_t, gpu_stream)              \
    X(fill16, cuMemsetD16Async, hipMemsetD16Async, gpu_address, unsigned short, size_t, gpu_stream)          \
    X(fill32, cuMemsetD32Async, hipMemsetD32Async, gpu_address, gpu_word, size_t, gpu_stream)                \
    X(load_module, cuModuleLoadDataEx, hipModuleLoadDataEx, gpu_module *, const void *, unsigned,            \
      gpu_jit_option *, void **)                                                                             \
    X(unload_module, cuModuleUnload, hipModuleUnload, gpu_module)                                            \
    X(get_function, cuModuleGetFunction, hipModuleGetFunction, gpu_function *, gpu_module, const char *)     \
    X(get_variable, cuModuleGetGlobal_v2, hipModuleGetGlobal, gpu_address *, size_t *, gpu_module,           \
      const char *)                                                                                          \
    X(get_function_attribute, cuFuncGetAttribute, hipFuncGetAttribute, int *, gpu_function_attribute,        \
      gpu_function)                                                                                          \
    X(get_occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor,                                            \
      hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int *, gpu_function, int, size_t)                  \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel, KP_GPU_GRID, void **, void **)                          \
    X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, gpu_stream *, unsigned)                       \
    X(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy, gpu_stream)                                      \
    X(wait_stream, cuStreamSynchronize, hipStreamSynchronize, gpu_stream)                                    \
    X(wait_device, cuCtxSynchronize, hipDeviceSynchronize, void)                                             \
    X(query_stream, cuStreamQuery, hipStreamQuery, gpu_stream)                                               \
    X(stream_wait_event, cuStreamWaitEvent, hipStreamWaitEvent, gpu_stream, gpu_event, unsigned)             \
    X(create_event, cuEventCreate, hipEventCreateWithFlags, gpu_event *, unsigned)                           \
    X(record_event, cuEventRecord, hipEventRecord, gpu_event, gpu_stream)                                    \
    X(destroy_event, cuEventDestroy_v2, hipEventDestroy, gpu_event)                                          \
    X(wait_event, cuEventSynchronize, hipEventSynchronize, gpu_event)                                        \
    X(query_event, cuEventQuery, hipEventQuery, gpu_event)                                                   \
    X(time_events, cuEventElapsedTime, hipEventElapsedTime, float *, gpu_event, gpu_event)

/* HIP has this from 5.5 on. */
#define KP_GPU_OPTIONAL_CALLS(X)                                                                             \
    X(launch_cooperative, cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel, KP_GPU_GRID, void **)

/* CUDA has all of these from 11.4 on. */
#define KP_GPU_GRAPH_CALLS(X)                                                                                \
    X(begin_capture, cuStreamBeginCapture_v2, hipStreamBeginCapture, gpu_stream, gpu_capture_mode)           \
    X(end_capture, cuStreamEndCapture, hipStreamEndCapture, gpu_stream, gpu_graph *)                         \
    X(destroy_graph, cuGraphDestroy, hipGraphDestroy, gpu_graph)                                             \
    X(ready_graph, cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, gpu_ready_graph *, gpu_graph,  \
      unsigned long long)                                                                                    \
    X(launch_graph, cuGraphLaunch, hipGraphLaunch, gpu_ready_graph, gpu_stream)                              \
    X(destroy_ready_graph, cuGraphExecDestroy, hipGraphExecDestroy, gpu_ready_graph)

/* The numbers that both share: kport's name, CUDA's, HIP's, and the value. */
#define KP_GPU_CONSTANTS(X)                                                                                  \
    X(GPU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue, 1)                                  \
    X(GPU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, 2)                                   \
    X(GPU_NO_DEVICE, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice, 100)                                            \
    X(GPU_NOT_FOUND, CUDA_ERROR_NOT_FOUND, hipErrorNotFound, 500)                                            \
    X(GPU_NOT_READY, CUDA_ERROR_NOT_READY, hipErrorNotReady, 600)                                            \
    X(GPU_NON_BLOCKING, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking, 1)                                     \
    X(GPU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed, 2)                   \
    X(GPU_HOST_PORTABLE, CU_MEMHOSTALLOC_PORTABLE, hipHostMallocPortable, 1)                                 \
    X(GPU_HOST_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, hipHostMallocMapped, 2)                                    \
    X(GPU_ATTACH_GLOBAL, CU_MEM_ATTACH_GLOBAL, hipMemAttachGlobal, 1)                                        \
    X(GPU_FUNCTION_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,                                         \
      HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                           \
    X(GPU_FUNCTION_SHARED, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)     \
    X(GPU_FUNCTION_LOCAL, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)        \
    X(GPU_FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_NUM_REGS, 4)
// clang-format on

#define KP_GPU_ENUMERATOR(name, cuda, hip, value) name = (value),
enum { KP_GPU_CONSTANTS(KP_GPU_ENUMERATOR) };

#endif
