/* A whole backend: it runs host images on the calling thread. docs/plugins.md says how to build it. */
#include <kport/plugin.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __aarch64__
#define TARGET "aarch64"
#else
#define TARGET "x86-64"
#endif

enum { MOST_THREADS = 1024, MOST_SHARED = 1 << 20, MOST_STACK = 2 << 20, SPARE_STACK = 64 << 10 };

static const kp_core *core;

/* ---- The device and its memory ---- */

static kp_status count_devices(int *out_count) {
    *out_count = 1;
    return KP_OK;
}

static kp_status describe_device(int index, kp_device_info *info) {
    snprintf(info->name, sizeof info->name, "one CPU thread");
    snprintf(info->target, sizeof info->target, TARGET);
    info->features = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64;
    info->warp_sizes = 1;
    info->warp_size = info->compute_units = 1;
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    info->max_blocks = info->max_grid_threads = KP_VEC(INT64_MAX, INT64_MAX, INT64_MAX);
    info->max_threads = KP_VEC(MOST_THREADS, MOST_THREADS, MOST_THREADS);
    info->max_block_threads = MOST_THREADS;
    info->max_shared_bytes = MOST_SHARED;
    return KP_OK;
}

static kp_status open_device(int index, void **out_device) {
    *out_device = NULL;
    return KP_OK;
}

static kp_status allocate(void *device, kp_mem_kind kind, size_t bytes, void **out_p) {
    if (posix_memalign(out_p, KP_ALLOC_ALIGNMENT, bytes))
        return core->fail(KP_ERR_NOMEM, "out of memory for %zu bytes", bytes);
    return KP_OK;
}

static void release(void *device, kp_mem_kind kind, void *p) {
    free(p);
}

static kp_status copy(void *device, void *stream, void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
    return KP_OK;
}

static kp_status fill(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes) {
    for (size_t at = 0; at < bytes; at += pattern_bytes)
        memcpy((char *)p + at, &pattern, pattern_bytes);
    return KP_OK;
}

/* ---- Code: a host image is a shared object ---- */

typedef struct code {
    kp_cpu_entry *run;
    const kp_entry *entry;
} code;

static int rank_image(void *device, const kp_image *image) {
    return image->kind == KP_IMAGE_HOST && !strcmp(image->target, TARGET);
}

static kp_status load_image(void *device, const kp_image *image, void **out_image) {
    char path[] = "/tmp/kport-serial-XXXXXX";
    int file = mkstemp(path);
    if (file < 0)
        return core->fail(KP_ERR_IO, "cannot create %s", path);
    bool is_written = write(file, image->bytes, image->size) == (ssize_t)image->size;
    close(file);
    *out_image = is_written ? dlopen(path, RTLD_NOW) : NULL;
    unlink(path);
    return *out_image ? KP_OK : core->fail(KP_ERR_DRIVER, "%s", is_written ? dlerror() : "/tmp is full");
}

static void unload_image(void *device, void *image) {
    dlclose(image);
}

static kp_status load_entry(void *device, void *image, const kp_entry *entry, kp_kernel_attrs *attrs,
                            void **out_entry) {
    kp_cpu_entry *run = (kp_cpu_entry *)dlsym(image, entry->symbol);
    if (!run)
        return core->fail(KP_ERR_NOT_FOUND, "the image has no '%s'", entry->symbol);
    if (entry->stack_bytes > MOST_STACK)
        return core->fail(KP_ERR_LIMIT, "'%s' needs over %d bytes of stack", entry->symbol, MOST_STACK);
    code *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return core->fail(KP_ERR_NOMEM, "out of memory for a kernel");
    *loaded = (code){run, entry};
    *out_entry = loaded;
    return KP_OK;
}

static void unload_entry(void *device, void *entry) {
    free(entry);
}

/* ---- Launches. Where kportcc could not split a block at its barriers, its threads take turns. ---- */

typedef struct fiber {
    ucontext_t context;
    bool is_done;
} fiber;

static _Thread_local struct {
    kp_cpu_grid grid;
    kp_cpu_worker worker;
    kp_cpu_thread_fn *fn;
    const kp_vec *block;
    ucontext_t scheduler;
    fiber *fibers;
    kp_idx current;
    char *stacks;
    size_t stack_bytes;
    bool lacks_memory;
} job;

static void run_thread(void) {
    kp_vec size = job.grid.div.threads;
    kp_vec thread = KP_AT(job.current % size.x, job.current / size.x % size.y, job.current / size.x / size.y);
    job.fn(&job.grid, &job.worker, job.block, &thread);
    job.fibers[job.current].is_done = true;
}

static void sync_block(kp_cpu_worker *worker) {
    swapcontext(&job.fibers[job.current].context, &job.scheduler);
}

static void prepare(fiber *f, char *stack) {
    getcontext(&f->context);
    f->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = job.stack_bytes};
    f->context.uc_link = &job.scheduler;
    makecontext(&f->context, run_thread, 0);
    f->is_done = false;
}

static bool run_fibers(kp_cpu_worker *worker, kp_cpu_thread_fn *fn, const kp_vec *block) {
    kp_idx count = job.grid.div.threads.x * job.grid.div.threads.y * job.grid.div.threads.z;
    if (!job.fibers) {
        job.fibers = malloc((size_t)count * sizeof *job.fibers);
        job.stacks = malloc((size_t)count * job.stack_bytes);
    }
    job.lacks_memory = !job.fibers || !job.stacks;
    if (job.lacks_memory)
        return false;
    job.fn = fn;
    job.block = block;
    for (size_t i = 0; i < (size_t)count; i++)
        prepare(&job.fibers[i], job.stacks + i * job.stack_bytes);
    for (kp_idx left = count; left > 0;)
        for (job.current = 0; job.current < count; job.current++)
            if (!job.fibers[job.current].is_done) {
                swapcontext(&job.scheduler, &job.fibers[job.current].context);
                left -= job.fibers[job.current].is_done;
            }
    return true;
}

static kp_status launch(void *device, void *stream, const kp_dispatch *dispatch) {
    const code *kernel = dispatch->entry;
    _Alignas(64) char args[KP_MAX_ARG_BYTES];
    memcpy(args, dispatch->args, kernel->entry->arg_bytes);
    size_t static_bytes = (kernel->entry->static_shared_bytes + 255) / 256 * 256;
    void *shared;
    if (posix_memalign(&shared, 4096, static_bytes + dispatch->shared_bytes))
        return core->fail(KP_ERR_NOMEM, "out of memory for shared memory");
    memset(&job, 0, sizeof job);
    job.grid = (kp_cpu_grid){dispatch->div, args, dispatch->globals, dispatch->report, 1};
    job.worker = (kp_cpu_worker){.static_shared = shared,
                                 .dynamic_shared = (char *)shared + static_bytes,
                                 .run_fibers = run_fibers,
                                 .sync_block = sync_block};
    job.stack_bytes = kernel->entry->stack_bytes + SPARE_STACK;
    kp_vec blocks = dispatch->div.blocks;
    kernel->run(&job.grid, &job.worker, 0, blocks.x * blocks.y * blocks.z);
    job.grid.args = NULL;
    free(shared);
    free(job.fibers);
    free(job.stacks);
    return job.lacks_memory ? core->fail(KP_ERR_NOMEM, "out of memory for a block's stacks") : KP_OK;
}

static kp_status max_active_blocks(void *device, const kp_dispatch *dispatch, kp_idx *out_count) {
    *out_count = 1;
    return KP_OK;
}

const kp_backend *kp_backend_query(const kp_core *services) {
    static const kp_backend backend = {
        .abi_major = KP_PLUGIN_ABI_MAJOR,
        .struct_size = sizeof backend,
        .count_devices = count_devices,
        .describe_device = describe_device,
        .open_device = open_device,
        .alloc = allocate,
        .free = release,
        .rank_image = rank_image,
        .load_image = load_image,
        .unload_image = unload_image,
        .load_entry = load_entry,
        .unload_entry = unload_entry,
        .max_active_blocks = max_active_blocks,
        .launch = launch,
        .copy = copy,
        .fill = fill,
    };
    core = services;
    return &backend;
}
