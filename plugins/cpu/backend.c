/* The backend table that omp and pthreads share. Each has one device: this machine's CPUs. */
#include "affinity.h"
#include "check/checker.h"
#include "device.h"
#include "level.h"
#include "library.h"
#include "memory.h"
#include "schedule.h"
#include "worker.h"
#include "workers.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const kp_core *kp_services;

/* The environment counts until the device is open. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cpu_device opened;

static kp_status configure(cpu_device *out) {
    pthread_mutex_lock(&lock);
    *out = opened;
    pthread_mutex_unlock(&lock);
    if (out->workers)
        return KP_OK;
    KP_TRY(kp_cpu_level(&out->level));
    KP_TRY(kp_requested_workers(&out->workers));
    if (!out->workers)
        out->workers = kp_team_default_size();
    return KP_OK;
}

static kp_status count_devices(int *out_count) {
    *out_count = 1;
    return KP_OK;
}

static void read_model_name(char *name, size_t size) {
    snprintf(name, size, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file) && *line != '\n';) {
        const char *value = strstr(line, ": ");
        if (value && !strncmp(line, "model name", strlen("model name"))) {
            snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    fclose(file);
}

static kp_status describe_device(int index, kp_device_info *info) {
    (void)index;
    cpu_device cpu;
    KP_TRY(configure(&cpu));
    read_model_name(info->name, sizeof info->name);
    snprintf(info->target, sizeof info->target, "%s", kp_level_target(cpu.level));
    info->features = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64 | KP_FEATURE_WARP | KP_FEATURE_MANAGED |
                     KP_FEATURE_COOPERATIVE;
    info->warp_sizes = 1 | 2 | 4 | 8 | 16 | 32 | 64;
    info->warp_size = 1;
    info->compute_units = cpu.workers;
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    info->max_blocks = info->max_grid_threads = KP_VEC(INT64_MAX, INT64_MAX, INT64_MAX);
    info->max_threads = KP_VEC(KP_CPU_MAX_THREADS, KP_CPU_MAX_THREADS, KP_CPU_MAX_THREADS);
    info->max_block_threads = KP_CPU_MAX_THREADS;
    info->max_shared_bytes = KP_CPU_MAX_SHARED;
    return KP_OK;
}

static kp_status open_device(int index, void **out_device) {
    (void)index;
    cpu_device cpu;
    KP_TRY(configure(&cpu));
    kp_remember_process_cpus();
    KP_TRY(kp_team_start(cpu.workers));
    pthread_mutex_lock(&lock);
    opened = cpu;
    pthread_mutex_unlock(&lock);
    *out_device = &opened;
    return KP_OK;
}

static bool is_checked(const kp_image *image) {
    return image->kind == KP_IMAGE_CHECKED || image->kind == KP_IMAGE_GUARDED;
}

static int rank_image(void *device, const kp_image *image) {
    const cpu_device *cpu = device;
    int level = image->kind == KP_IMAGE_HOST || is_checked(image) ? kp_target_level(image->target) : 0;
    return level <= cpu->level ? level : 0;
}

typedef struct cpu_image {
    void *library;
    int level;
    bool is_checked;
} cpu_image;

static kp_status load_image(void *device, const kp_image *image, void **out_image) {
    (void)device;
    cpu_image *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return kp_fail_memory("an image");
    loaded->level = kp_target_level(image->target);
    loaded->is_checked = is_checked(image);
    kp_status status = kp_library_load(image->bytes, image->size, &loaded->library);
    if (status)
        free(loaded);
    else
        *out_image = loaded;
    return status;
}

static void unload_image(void *device, void *image) {
    (void)device;
    dlclose(((cpu_image *)image)->library);
    free(image);
}

static kp_status load_entry(void *device, void *image, const kp_entry *entry, kp_kernel_attrs *attrs,
                            void **out_entry) {
    (void)device;
    const cpu_image *loaded = image;
    void *symbol = entry->kind == KP_ENTRY_PLAIN ? NULL : dlsym(loaded->library, entry->symbol);
    char table[2048];
    snprintf(table, sizeof table, "%s.shared", entry->symbol);
    const kp_shared_array *shared_arrays = loaded->is_checked ? dlsym(loaded->library, table) : NULL;
    if (!symbol || (loaded->is_checked && !shared_arrays))
        return kp_fail(KP_ERR_NOT_FOUND, "the image does not export the host entry '%s'", entry->symbol);
    if (entry->stack_bytes > KP_CPU_MAX_STACK)
        return kp_fail(KP_ERR_LIMIT, "'%s' needs %" PRIu64 " bytes of stack, and the limit is %d",
                       entry->symbol, entry->stack_bytes, KP_CPU_MAX_STACK);
    kp_cpu_code *code = malloc(sizeof *code);
    if (!code)
        return kp_fail_memory("a kernel");
    *(void **)&code->entry = symbol;
    code->spec = entry;
    code->shared_arrays = shared_arrays;
    atomic_init(&code->was_brief, false);
    attrs->isa_version = loaded->level;
    *out_entry = code;
    return KP_OK;
}

static void unload_entry(void *device, void *entry) {
    (void)device;
    free(entry);
}

static kp_status max_active_blocks(void *device, const kp_dispatch *dispatch, kp_idx *out_count) {
    (void)dispatch;
    *out_count = ((cpu_device *)device)->workers;
    return KP_OK;
}

static inline kp_status run_job(void *device, kp_cpu_job *job, const kp_dispatch *dispatch) {
    kp_idx blocks = dispatch->div.blocks.x * dispatch->div.blocks.y * dispatch->div.blocks.z;
    if (dispatch->cooperative)
        return kp_run_cooperative(job, blocks);
    kp_cpu_code *code = dispatch->entry;
    KP_TRY(kp_schedule_run(dispatch->schedule, ((cpu_device *)device)->workers, &code->was_brief,
                           kp_run_blocks, job, blocks));
    return kp_job_status(job);
}

static kp_status launch(void *device, void *stream, const kp_dispatch *dispatch) {
    (void)stream;
    _Alignas(64) unsigned char args[KP_MAX_ARG_BYTES];
    _Alignas(64) kp_cpu_job job;
    kp_job_init(&job, dispatch,
                memcpy(args, dispatch->args, ((kp_cpu_code *)dispatch->entry)->spec->arg_bytes));
    return dispatch->check ? kp_run_checked(&job, dispatch, device, run_job)
                           : run_job(device, &job, dispatch);
}

static kp_status launch_steps(void *device, kp_step *steps, size_t count) {
    return kp_run_steps(((cpu_device *)device)->workers, steps, count);
}

const kp_backend *kp_backend_query(const kp_core *core) {
    static kp_backend backend = {
        .abi_major = KP_PLUGIN_ABI_MAJOR,
        .struct_size = sizeof backend,
        .count_devices = count_devices,
        .describe_device = describe_device,
        .open_device = open_device,
        .available_memory = kp_cpu_available_memory,
        .alloc = kp_cpu_alloc,
        .free = kp_cpu_free,
        .rank_image = rank_image,
        .load_image = load_image,
        .unload_image = unload_image,
        .load_entry = load_entry,
        .unload_entry = unload_entry,
        .max_active_blocks = max_active_blocks,
        .launch = launch,
        .copy = kp_cpu_copy,
        .copy_rows = kp_cpu_copy_rows,
        .fill = kp_cpu_fill,
        .launch_steps = launch_steps,
    };
    return kp_greet(core, &backend);
}
