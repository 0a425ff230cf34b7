/* The driver's own graphs. */
#include "gpu.h"
#include "os/switch.h"

#include <stdlib.h>

/* HIP's ready graph may point into the one that it was made from. */
typedef struct graph {
    gpu_graph recorded;
    gpu_ready_graph ready;
} graph;

/* The other modes would forbid the program's other threads to allocate meanwhile. */
static kp_status begin_capture(void *device, void *stream) {
    if (!gpu.has_graphs)
        return kp_fail(KP_ERR_UNSUPPORTED, "the driver is too old for graphs");
    KP_GPU_RETURN(device, "beginning a capture", gpu.begin_capture(stream, GPU_CAPTURE_RELAXED));
}

static gpu_result make_ready(void *stream, graph *g) {
    gpu_result code = gpu.end_capture(stream, &g->recorded);
    if (!code && (code = gpu.ready_graph(&g->ready, g->recorded, 0)))
        gpu.destroy_graph(g->recorded);
    return code;
}

static void release(void *device, const graph *g) {
    kp_gpu_release(device, gpu.destroy_ready_graph, g->ready);
    kp_gpu_release(device, gpu.destroy_graph, g->recorded);
}

static kp_status end_capture(void *device, void *stream, void **out_graph) {
    graph made = {NULL, NULL};
    gpu_result code;
    KP_GPU_ON(device, &code, make_ready(stream, &made));
    KP_TRY(kp_gpu_check(code, "ending a capture"));
    graph *g = malloc(sizeof *g);
    if (!g) {
        release(device, &made);
        return kp_fail_memory("a graph");
    }
    *g = made;
    *out_graph = g;
    return KP_OK;
}

static kp_status launch_graph(void *device, void *stream, void *native) {
    gpu_result code;
    KP_GPU_ON(device, &code, gpu.launch_graph(((graph *)native)->ready, stream));
    return code ? kp_gpu_fail(code, "launching a graph", true) : KP_OK;
}

static void destroy_graph(void *device, void *native) {
    release(device, native);
    free(native);
}

/* On ROCm 7.0 a captured memset leaves stale bytes (pytorch 197377), and on 7.2 replays are corrupt (ROCm/clr
 * 279). So HIP's are only for those who ask. */
void kp_gpu_add_graphs(kp_backend *backend) {
    if (kp_vendor.is_hip && kp_read_switch(KP_HIP_GRAPHS_SWITCH) != KP_SWITCH_ON)
        return;
    backend->begin_capture = begin_capture;
    backend->end_capture = end_capture;
    backend->launch_graph = launch_graph;
    backend->destroy_graph = destroy_graph;
}
