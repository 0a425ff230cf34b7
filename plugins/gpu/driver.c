/* The driver, its errors and its devices. */
#include "driver.h"
#include "gpu.h"

#include <pthread.h>
#include <stdlib.h>

const kp_core *kp_services;
struct kp_gpu_calls gpu;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int device_count;

kp_status kp_gpu_fail(gpu_result code, const char *doing, bool from_launch) {
    const char *name = kp_vendor_error_name(code);
    bool is_fatal = kp_vendor_is_fatal(code, from_launch);
    return kp_fail(is_fatal                    ? KP_ERR_DEVICE_LOST
                   : code == GPU_OUT_OF_MEMORY ? KP_ERR_NOMEM
                                               : KP_ERR_DRIVER,
                   "%s gave %s error %d (%s)%s", doing, kp_vendor.is_hip ? "HIP" : "CUDA", code,
                   name ? name : "unnamed",
                   is_fatal ? "; a kernel faulted, and the device is lost to this process" : "");
}

void kp_gpu_release(const kp_gpu_device *device, gpu_result (*call)(void *), void *handle) {
    int before = 0;
    bool has_entered = kp_vendor_enter(device, &before) == KP_OK;
    call(handle);
    if (has_entered)
        kp_vendor_leave(device, before);
}

static kp_status start(void) {
    void *library = NULL;
    const char *name = NULL, *missing = NULL, *optional = NULL;
    KP_TRY(kp_gpu_open_library(&library, &name));
#define FIND(field, cuda, hip, ...)                                                                          \
    kp_driver_find(library, kp_vendor.is_hip ? #hip : #cuda, (void *)&gpu.field, &missing);
#define TRY_TO_FIND(field, cuda, hip, ...)                                                                   \
    kp_driver_find(library, kp_vendor.is_hip ? #hip : #cuda, (void *)&gpu.field, &optional);
    KP_GPU_CALLS(FIND)
    KP_GPU_GRAPH_CALLS(TRY_TO_FIND)
    gpu.has_graphs = !optional;
    KP_GPU_OPTIONAL_CALLS(TRY_TO_FIND)
    kp_vendor_find_calls(library, &missing);
    if (missing)
        return kp_fail(KP_ERR_UNAVAILABLE, "%s has no %s, so it is too old or damaged; %s", name, missing,
                       kp_vendor.advice);
    KP_TRY(kp_vendor_start(name));
    int count = 0;
    gpu_result code = gpu.count_devices(&count);
    if (code != GPU_NO_DEVICE)
        KP_TRY(kp_gpu_check(code, "counting devices"));
    device_count = count;
    return count > 0 ? KP_OK : kp_fail(KP_ERR_UNAVAILABLE, "%s finds no device", name);
}

static kp_status count_devices(int *out_count) {
    pthread_mutex_lock(&lock);
    kp_status status = device_count > 0 ? KP_OK : start();
    if (!status)
        *out_count = device_count;
    pthread_mutex_unlock(&lock);
    return status;
}

/* After a failure it asks no more, and gives 0. */
static int ask(const kp_gpu_device *device, gpu_attribute what, gpu_result *code) {
    int value = 0;
    if (!*code)
        *code = gpu.get_attribute(&value, what, device->id);
    return value;
}

static kp_vec ask_axes(const kp_gpu_device *device, gpu_attribute along_x, gpu_result *code) {
    int x = ask(device, along_x, code), y = ask(device, along_x + 1, code);
    return KP_VEC(x, y, ask(device, along_x + 2, code));
}

static kp_status describe(int index, kp_gpu_device *device) {
    kp_device_info *info = &device->info;
    size_t memory = 0;
    gpu_result code = gpu.get_device(&device->id, index);
    code = code ? code : gpu.get_name(info->name, sizeof info->name - 1, device->id);
    code = code ? code : gpu.get_total_memory(&memory, device->id);
    info->is_gpu = true;
    info->memory_bytes = memory;
    info->features = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64 | KP_FEATURE_WARP;
    info->features |= ask(device, kp_vendor.managed, &code) ? KP_FEATURE_MANAGED : 0;
    info->features |=
        ask(device, kp_vendor.cooperative, &code) && gpu.launch_cooperative ? KP_FEATURE_COOPERATIVE : 0;
    info->warp_size = ask(device, kp_vendor.warp_size, &code);
    info->warp_sizes = (uint32_t)info->warp_size;
    info->compute_units = ask(device, kp_vendor.units, &code);
    info->max_blocks = ask_axes(device, kp_vendor.max_blocks_x, &code);
    info->max_threads = ask_axes(device, kp_vendor.max_threads_x, &code);
    info->max_grid_threads = KP_VEC(INT64_MAX, INT64_MAX, INT64_MAX);
    info->max_block_threads = ask(device, kp_vendor.max_block_threads, &code);
    info->max_shared_bytes = (uint64_t)ask(device, kp_vendor.max_shared, &code);
    KP_TRY(kp_gpu_check(code, "describing a device"));
    return kp_vendor_describe(device);
}

static kp_status describe_device(int index, kp_device_info *info) {
    kp_gpu_device device = {.info = *info};
    KP_TRY(describe(index, &device));
    *info = device.info;
    return KP_OK;
}

static kp_status open_device(int index, void **out_device) {
    kp_gpu_device *device = calloc(1, sizeof *device);
    if (!device)
        return kp_fail_memory("a device");
    kp_status status = describe(index, device);
    if (!status)
        status = kp_vendor_open(device);
    if (status)
        free(device);
    else
        *out_device = device;
    return status;
}

const kp_backend *kp_backend_query(const kp_core *core) {
    static kp_backend backend = {.abi_major = KP_PLUGIN_ABI_MAJOR,
                                 .struct_size = sizeof backend,
                                 .count_devices = count_devices,
                                 .describe_device = describe_device,
                                 .open_device = open_device};
    kp_gpu_add_memory(&backend);
    kp_gpu_add_modules(&backend);
    kp_gpu_add_launches(&backend);
    kp_gpu_add_streams(&backend);
    kp_gpu_add_graphs(&backend);
    return kp_greet(core, &backend);
}
