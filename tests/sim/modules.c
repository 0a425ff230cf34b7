/* Modules and their functions. */
#include "elf_file.h"
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>

enum { JIT_LOG = 5, JIT_LOG_BYTES = 6, MACHINE_CUDA = 190 };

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
    empty_pool(&m->memory);
    free(m);
    return 0;
}

static void check_cubin(const Elf64_Ehdr *header, const char *card) {
    long wanted = header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff,
         own = strtol(card + strlen("sm_"), NULL, 10);
    if (header->e_machine != MACHINE_CUDA || wanted > own || wanted / 10 != own / 10)
        fault(NO_CODE, "an image that is not for this device");
}

static void read_image(void *argument) {
    module *m = argument;
    bool is_elf = !strncmp(m->bytes, ELFMAG, SELFMAG);
    /* ROCm may go on reading the caller's bytes. */
    if (!IS_HIP)
        m->bytes = take_text(&m->memory, m->bytes, is_elf ? elf_bytes(m->bytes) : strlen(m->bytes));
    if (is_elf && m->bytes[EI_ABIVERSION] > NEWEST_ELF_ABI)
        fault(BAD_IMAGE, "a code object that is too new");
    if (is_elf && !IS_HIP)
        check_cubin((const void *)m->bytes, card_name(m->head.device));
    else
        m->image = INTERPRETER.load(&m->memory, m->bytes, card_name(m->head.device));
}

static void write_log(const char *message, unsigned count, const int *options, void **values) {
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        log = options[i] == JIT_LOG ? values[i] : log;
        size = options[i] == JIT_LOG_BYTES ? (size_t)values[i] : size;
    }
    if (log)
        snprintf(log, size, "%s", message);
}

static int load(int device, module **out_module, const char *image, unsigned count, const int *options,
                void **values) {
    if ((uintptr_t)image % (IS_HIP ? 4096 : 8))
        return violation(INVALID_VALUE,
                         "an image that is less aligned than the vendor's own compiler has it");
    module *m = new_object(MODULE, device, sizeof *m);
    m->bytes = image;
    char message[FAULT_BYTES];
    int kind = attempt(read_image, m, message);
    if (!kind) {
        *out_module = m;
        return 0;
    }
    unload(m);
    write_log(message, count, options, values);
    return kind == NO_CODE ? violation(kind, "%s", message) : IS_HIP ? INVALID_IMAGE : kind;
}

typedef struct search {
    function *function;
    const char *symbol;
    bool is_found;
} search;

static void find_kernel(void *argument) {
    search *s = argument;
    const module *m = s->function->module;
    kernel *k = &s->function->kernel;
    k->most_threads = MOST_THREADS;
    k->interpreter = m->image ? &INTERPRETER : NULL;
    s->is_found = m->image ? INTERPRETER.find(m->image, s->symbol, k)
                           : read_cubin_layout(m->bytes, s->symbol, &k->layout);
}

static int get_function(function **out_function, module *m, const char *symbol) {
    function *f = new_object(FUNCTION, m->head.device, sizeof *f);
    f->module = m;
    search s = {f, symbol, false};
    char message[FAULT_BYTES];
    int kind = attempt(find_kernel, &s, message);
    /* After a mere error the core would take the kernel's other entry, and no test would notice. */
    if (kind)
        return violation(kind, "%s", message);
    if (f->kernel.shared_bytes > default_shared(m->head.device))
        return report_fault(BAD_IMAGE, "too much static shared memory");
    f->allowed_shared = default_shared(m->head.device) - f->kernel.shared_bytes;
    *out_function = f;
    return s.is_found ? 0 : NOT_FOUND;
}

static int get_attribute(int *value, int attribute, const kernel *k) {
    const uint32_t values[] = {k->most_threads, k->shared_bytes, 0, k->stack_bytes, k->registers};
    if (attribute < 0 || attribute > 4)
        return violation(INVALID_VALUE, "function attribute %d", attribute);
    *value = (int)values[attribute];
    return 0;
}

CALL(cuModuleLoadDataEx, hipModuleLoadDataEx, module **m, const void *image, unsigned count, int *options,
     void **values) {
    RETURN(NEEDS_DEVICE,
           count && !(options && values) ? INVALID_VALUE : load(c.device, m, image, count, options, values));
}

CALL(cuModuleUnload, hipModuleUnload, module *m) {
    RETURN(UNDOES, WITH(m, MODULE, -1, unload(m)));
}

CALL(cuModuleGetFunction, hipModuleGetFunction, function **f, module *m, const char *symbol) {
    RETURN(NEEDS_DEVICE, WITH(m, MODULE, c.device, get_function(f, m, symbol)));
}

static int get_variable(void **address, size_t *bytes, module *m, const char *symbol) {
    region found =
        m->image && INTERPRETER.find_variable ? INTERPRETER.find_variable(m->image, symbol) : (region){0};
    if (found.bytes) {
        uint64_t end = found.start + found.bytes, old_end = m->constants.start + m->constants.bytes;
        m->constants.start =
            m->constants.bytes && m->constants.start < found.start ? m->constants.start : found.start;
        m->constants.bytes = (end > old_end ? end : old_end) - m->constants.start;
    }
    *address = (void *)found.start;
    *bytes = found.bytes;
    return found.bytes ? 0 : NOT_FOUND;
}

bool is_in_module(const void *p) {
    for (const object *o = objects; o; o = o->next)
        if (o->kind == MODULE &&
            (uintptr_t)p - ((const module *)o)->constants.start < ((const module *)o)->constants.bytes)
            return true;
    return false;
}

CALL(cuModuleGetGlobal_v2, hipModuleGetGlobal, void **address, size_t *bytes, module *m, const char *symbol) {
    RETURN(NEEDS_DEVICE, WITH(m, MODULE, c.device, get_variable(address, bytes, m, symbol)));
}

CALL(cuFuncGetAttribute, hipFuncGetAttribute, int *value, int attribute, function *f) {
    RETURN(NEEDS_DEVICE, WITH(f, FUNCTION, c.device, get_attribute(value, attribute, &f->kernel)));
}

CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
     int *count, function *f, int threads, size_t shared) {
    RETURN(NEEDS_DEVICE,
           WITH(f, FUNCTION, c.device,
                (*count = threads <= MOST_THREADS && shared <= f->allowed_shared ? BLOCKS_PER_UNIT : 0, 0)));
}
