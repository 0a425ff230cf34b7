#include "loader.h"
#include "core/base/settings.h"
#include "device.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const own_backends[] = {"cuda", "hip", "opencl", "omp", "pthreads"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kp_plugin *loaded;
static char own_folder[PATH_MAX];

/* At load time, since the loader may know this library by a path relative to a folder that then changes. */
__attribute__((constructor)) static void find_own_folder(void) {
    Dl_info info;
    char *slash = NULL;
    if (dladdr(own_folder, &info) && info.dli_fname && realpath(info.dli_fname, own_folder))
        slash = strrchr(own_folder, '/');
    *(slash ? slash : own_folder) = '\0';
}

const char *kp_backend_name(int index) {
    return index >= 0 && (size_t)index < KP_COUNT(own_backends) ? own_backends[index] : NULL;
}

static bool find_in(const char *folder, size_t length, const char *name, char path[PATH_MAX]) {
    return length < PATH_MAX && *folder == '/' &&
           snprintf(path, PATH_MAX, "%.*s/libkport-%s.so", (int)length, folder, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static const char *likely_meaning(const char *name) {
    static const char *const meanings[][2] = {
        {"openmp", "omp"},      {"pthread", "pthreads"}, {"threads", "pthreads"}, {"cpu", "pthreads"},
        {"serial", "pthreads"}, {"host", "pthreads"},    {"nvidia", "cuda"},      {"rocm", "hip"},
        {"amd", "hip"},         {"ocl", "opencl"},       {"cl", "opencl"},        {"sycl", "opencl"},
    };
    for (size_t i = 0; i < KP_COUNT(meanings); i++)
        if (!strcmp(name, meanings[i][0]))
            return meanings[i][1];
    return NULL;
}

static kp_status find(const char *name, char path[PATH_MAX]) {
    const char *search = secure_getenv("KPORT_PLUGIN_PATH");
    bool saw_relative = false;
    for (const char *at = search; at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        if (find_in(at, length, name, path))
            return KP_OK;
        saw_relative |= length > 0 && *at != '/';
        at += length;
    }
    if (find_in(own_folder, strlen(own_folder), name, path))
        return KP_OK;

    const char *note = saw_relative ? " (relative folders in KPORT_PLUGIN_PATH are ignored)" : "";
    for (size_t i = 0; i < KP_COUNT(own_backends); i++)
        if (!strcmp(name, own_backends[i]))
            return kp_fail(KP_ERR_UNAVAILABLE,
                           "the plugin libkport-%s.so is not in %s; install it there, or name its folder in "
                           "KPORT_PLUGIN_PATH%s",
                           name, own_folder, note);
    const char *meaning = likely_meaning(name);
    if (meaning)
        return kp_fail(KP_ERR_UNAVAILABLE, "unknown backend '%s'; did you mean '%s'?", name, meaning);
    return kp_fail(
        KP_ERR_UNAVAILABLE,
        "unknown backend '%s'; choose auto, cuda, hip, opencl, omp or pthreads, or name the folder "
        "of libkport-%s.so in KPORT_PLUGIN_PATH%s",
        name, name, note);
}

static bool is_complete(const kp_backend *b) {
    bool basics = b->count_devices && b->describe_device && b->open_device && b->alloc && b->free &&
                  b->rank_image && b->load_image && b->unload_image && b->load_entry && b->unload_entry &&
                  b->max_active_blocks && b->launch && b->copy && b->fill;
    bool streams = b->destroy_stream && b->check_stream && b->wait_stream && b->query_stream &&
                   b->record_event && b->destroy_event && b->wait_event && b->query_event && b->time_events &&
                   b->stream_wait_event;
    return basics && (streams || !b->create_stream);
}

static kp_status read_table(const char *path, kp_backend *out) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return kp_fail(KP_ERR_UNAVAILABLE, "cannot load the plugin %s: %s", path, dlerror());
    const kp_backend *(*query)(const kp_core *);
    *(void **)&query = dlsym(library, "kp_backend_query");
    const kp_backend *table = query ? query(&kp_core_services) : NULL;
    if (!table)
        return kp_fail(KP_ERR_UNAVAILABLE, "%s is not a kport plugin: it has no table from kp_backend_query",
                       path);
    if (table->abi_major != KP_PLUGIN_ABI_MAJOR)
        return kp_fail(KP_ERR_UNAVAILABLE,
                       "%s has plugin ABI version %u, and this kport needs %d; install matching versions",
                       path, table->abi_major, KP_PLUGIN_ABI_MAJOR);
    memcpy(out, table, table->struct_size < sizeof *out ? table->struct_size : sizeof *out);
    if (!is_complete(out))
        return kp_fail(KP_ERR_UNAVAILABLE, "%s leaves a required slot of kp_backend empty", path);
    return KP_OK;
}

static kp_status load(const char *name, kp_plugin **out_plugin) {
    for (kp_plugin *plugin = loaded; plugin; plugin = plugin->next)
        if (!strcmp(plugin->name, name)) {
            *out_plugin = plugin;
            return KP_OK;
        }
    char path[PATH_MAX];
    kp_backend backend = {0};
    KP_TRY(find(name, path));
    KP_TRY(read_table(path, &backend));
    kp_plugin *plugin = malloc(sizeof *plugin);
    if (!plugin)
        return kp_fail_memory("a plugin");
    *plugin = (kp_plugin){.next = loaded, .backend = backend};
    snprintf(plugin->name, sizeof plugin->name, "%s", name);
    kp_log("loaded the plugin %s", path);
    *out_plugin = loaded = plugin;
    return KP_OK;
}

kp_status kp_plugin_get(const char *name, kp_plugin **out_plugin) {
    pthread_mutex_lock(&lock);
    kp_status status = load(name, out_plugin);
    pthread_mutex_unlock(&lock);
    return status;
}

kp_status kp_plugin_count_devices(kp_plugin *plugin, int *out_count) {
    if (!plugin->backend.create_stream)
        return plugin->backend.count_devices(out_count);
    pid_t owner = atomic_load(&plugin->driver_owner);
    if (owner && owner != getpid())
        return kp_fail(
            KP_ERR_FORKED,
            "this process was forked after the driver under %s had started, and lacks its threads; count "
            "and open devices after the fork, or exec in the child",
            plugin->name);
    if (owner && !kp_is_running())
        return kp_fail_exiting(plugin->name);
    KP_TRY(plugin->backend.count_devices(out_count));
    atomic_store(&plugin->driver_owner, getpid());
    return KP_OK;
}
