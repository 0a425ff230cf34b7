/* A driver gets only an image. The plugins hand it over where it lies, so its blob starts somewhere below. */
#include "cpu/level.h"
#include "cpu/library.h"
#include "sim.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static kp_status ignore_failure(kp_status status, const char *format, ...) {
    (void)format;
    return status;
}

const kp_core *kp_services = &(const kp_core){.fail = ignore_failure};

static int unload(module *m) {
    if (m->pending)
        return violation(INVALID_VALUE, "a module was unloaded with launches pending");
    for (object *o = objects, *next; o; o = next) {
        next = o->next;
        if (o->kind == FUNCTION && ((function *)o)->module == m) {
            unlist_object(o);
            free(o);
        }
    }
    unlist_object(m);
    /* The system's loader has a lock too, and a destructor that holds it may be calling the driver. */
    pthread_mutex_unlock(&sim_lock);
    if (m->library)
        dlclose(m->library);
    pthread_mutex_lock(&sim_lock);
    kp_blob_free(&m->blob);
    free(m->bytes);
    free(m);
    return 0;
}

static int read_blob(module *m, const char *image) {
    const char *start = image;
    while (memcmp(start, KP_BLOB_MAGIC, 8) != 0)
        start--;
    uint64_t size;
    memcpy(&size, start + 16, sizeof size);
    m->bytes = memcpy(allocate(size), start, size);
    char error[KP_BLOB_ERROR_BYTES];
    if (kp_blob_read(m->bytes, size, &m->blob, error))
        return INVALID_IMAGE;
    for (const kp_blob_image *i = m->blob.images; i < m->blob.images + m->blob.image_count; i++) {
        if (i->code.bytes == (char *)m->bytes + (image - start))
            m->image = i;
        if (i->code.kind == KP_IMAGE_HOST && kp_target_level(i->code.target) == 1 && !m->host_image)
            m->host_image = i;
    }
    if (!m->image || !runs_target(m->head.device, &m->image->code))
        return violation(NO_BINARY, "an image that is not for this device");
    if (m->image->code.kind == KP_IMAGE_PTX ? !strstr(image, ".entry") : memcmp(image, "\177ELF", 4) != 0)
        return INVALID_IMAGE;
    pthread_mutex_unlock(&sim_lock);
    bool is_loaded =
        m->host_image && !kp_library_load(m->host_image->code.bytes, m->host_image->code.size, &m->library);
    pthread_mutex_lock(&sim_lock);
    return is_loaded ? 0 : INVALID_IMAGE;
}

static int load(int device, module **out_module, const char *image) {
    module *m = new_object(MODULE, device, sizeof *m);
    int code = read_blob(m, image);
    if (code)
        unload(m);
    else
        *out_module = m;
    return code;
}

static int get_function(function **out_function, module *m, const char *symbol) {
    function found = {.module = m};
    for (const kp_blob_entry *e = m->image->entries; e < m->image->entries + m->image->entry_count; e++)
        if (!strcmp(e->symbol, symbol))
            found.entry = e;
    if (!found.entry || !read_layout(&m->image->code, symbol, &found.layout))
        return NOT_FOUND;
    const kp_blob_kernel *k = &m->blob.kernels[found.entry->kernel];
    found.spec = (kp_entry){.args = k->args,
                            .arg_count = k->arg_count,
                            .arg_bytes = k->arg_bytes,
                            .static_shared_bytes = k->static_shared_bytes,
                            .warp_size = warp_size(m->head.device)};
    for (const kp_blob_entry *e = m->host_image->entries;
         e < m->host_image->entries + m->host_image->entry_count; e++)
        if (e->kernel == found.entry->kernel && e->kind == KP_ENTRY_GENERAL) {
            found.host_entry = dlsym(m->library, e->symbol);
            found.spec.stack_bytes = e->stack_bytes;
        }
    if (!found.host_entry)
        return NOT_FOUND;
    found.allowed_shared = (IS_HIP ? MOST_SHARED : 48 << 10) - k->static_shared_bytes;
    function *f = new_object(FUNCTION, m->head.device, sizeof *f);
    found.head = f->head;
    *f = found;
    *out_function = f;
    return 0;
}

static int get_attribute(int *value, int attribute, const function *f) {
    const uint64_t values[] = {f->layout.most_threads, f->spec.static_shared_bytes, 0, f->entry->stack_bytes,
                               32};
    if (attribute < 0 || attribute > 4)
        return violation(INVALID_VALUE, "function attribute %d", attribute);
    *value = (int)values[attribute];
    return 0;
}

CALL(cuModuleLoadDataEx, hipModuleLoadDataEx, module **m, const void *image, unsigned count, int *options,
     void **values) {
    RETURN(NEEDS_DEVICE, count && !(options && values) ? INVALID_VALUE : load(c.device, m, image));
}

CALL(cuModuleUnload, hipModuleUnload, module *m) {
    RETURN(UNDOES, WITH(m, MODULE, -1, unload(m)));
}

CALL(cuModuleGetFunction, hipModuleGetFunction, function **f, module *m, const char *symbol) {
    RETURN(NEEDS_DEVICE, WITH(m, MODULE, c.device, get_function(f, m, symbol)));
}

CALL(cuFuncGetAttribute, hipFuncGetAttribute, int *value, int attribute, function *f) {
    RETURN(NEEDS_DEVICE, WITH(f, FUNCTION, c.device, get_attribute(value, attribute, f)));
}

CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
     int *count, function *f, int threads, size_t shared) {
    RETURN(NEEDS_DEVICE,
           WITH(f, FUNCTION, c.device,
                (*count = threads <= MOST_THREADS && shared <= f->allowed_shared ? BLOCKS_PER_UNIT : 0, 0)));
}
