/* Which queues the kernels for CPUs serve, and when those share their work. */
#include "cpu.kp.h"
#include "host.h"

#include <kport/kernel.h>

/* This much fits a core's own cache, where other workers would save less than it takes them to join. */
enum { UNSHARED_BYTES = 1 << 20 };

static kp_status examine(kp_device *device, cpu_traits *out_cpu) {
    kp_device_info info;
    KP_TRY(kp_device_get_info(device, &info));
    *out_cpu = (cpu_traits){0};
    if (strcmp(info.backend, "pthreads") != 0 && strcmp(info.backend, "omp") != 0)
        return KP_OK;
    kp_kernel *kernel;
    kp_kernel_attrs attrs;
    kp_workdiv div;
    kp_launch one_block = kp_frames(1, FRAME);
    KP_TRY(cpu_sort_pairs_kernel(device, &kernel));
    kp_status status = kp_launch_resolve(kernel, &one_block, &div);
    if (!status)
        status = kp_kernel_attributes(kernel, &attrs);
    kp_kernel_release(kernel);
    if (!status && div.threads.x == 1)
        *out_cpu = (cpu_traits){info.compute_units, attrs.isa_version, attrs.max_dynamic_shared_bytes};
    return status;
}

/* A device keeps its handle and these facts for good. */
kp_status find_cpu(kp_queue *queue, cpu_traits *out_cpu) {
    static _Thread_local struct {
        const kp_device *device;
        cpu_traits found;
    } last;
    kp_device *device = kp_queue_device(queue);
    if (device != last.device) {
        KP_TRY(examine(device, out_cpu));
        last.device = device;
        last.found = *out_cpu;
    }
    *out_cpu = last.found;
    return KP_OK;
}

partition cut_for_cpu(cpu_traits cpu, kp_idx n, size_t width, bool rounds) {
    kp_idx bytes = n * (kp_idx)width;
    if (bytes <= UNSHARED_BYTES || (cpu.workers == 1 && !rounds))
        return whole(n);
    return cut(n, kp_min(kp_divide_up(bytes, CPU_PART_BYTES), MOST_PARTS));
}

bool cpu_can_write(kp_queue *queue, const void *p, size_t bytes) {
    kp_pointer_info found;
    return !kp_pointer_find(p, &found) ||
           (found.device == kp_queue_device(queue) && room_in(&found, p) >= bytes);
}
