/* What only CUDA has, with a stack of contexts in each thread. With SIM_OLD, a symbol is missing. */
#include "sim.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

static int contexts[DEVICES]; /* how often each was retained */
static _Thread_local int *stack[16];
static _Thread_local size_t depth;

int current_device(void) {
    return depth ? (int)(stack[depth - 1] - contexts) : -1;
}

static int get_attribute(int *value, int attribute, int device) {
    const int capability = (int)strtol(card_name(device) + strlen("sm_"), NULL, 10);
    const int values[100] = {[1] = MOST_THREADS,
                             1024,
                             1024,
                             64,
                             INT32_MAX,
                             65535,
                             65535,
                             48 << 10,
                             [10] = 32,
                             [16] = UNITS,
                             [75] = capability / 10,
                             [76] = capability % 10,
                             [83] = 1,
                             [89] = 1,
                             [95] = 1,
                             [97] = (int)most_shared(device)};
    if (attribute < 0 || attribute >= 100 || (!values[attribute] && attribute != 76))
        return violation(INVALID_VALUE, "device attribute %d", attribute);
    *value = values[attribute];
    return 0;
}

/* KPORT_SIM_EXCLUSIVE names a file that stands for the card in the exclusive-process compute mode. */
static int retain(int **out_context, int device) {
    const char *card = getenv("KPORT_SIM_EXCLUSIVE");
    if (card && !contexts[0] && !contexts[1] && flock(open(card, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB))
        return DEVICE_UNAVAILABLE;
    *out_context = &contexts[device];
    contexts[device]++;
    return 0;
}

static int push(int *context) {
    if ((context != contexts && context != contexts + 1) || !*context ||
        depth == sizeof stack / sizeof *stack)
        return violation(INVALID_CONTEXT, "a push of a context that was not retained, or with no pop");
    stack[depth++] = context;
    return 0;
}

static int allow_shared(function *f, int attribute, int bytes) {
    if (attribute != 8 || (uint64_t)bytes + f->kernel.shared_bytes > most_shared(f->head.device))
        return violation(INVALID_VALUE, "more shared memory than the device has");
    f->allowed_shared = (uint64_t)bytes;
    return 0;
}

OWN_CALL(cuGetErrorName, int code, const char **name) {
    *name = code == BAD_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_SIMULATED";
    return 0;
}

OWN_CALL(cuDeviceGetAttribute, int *value, int attribute, int device) {
    RETURN(NEEDS_START, get_attribute(value, attribute, device));
}

OWN_CALL(cuDevicePrimaryCtxRetain, int **context, int device) {
    RETURN(NEEDS_START, retain(context, device));
}

OWN_CALL(cuCtxPushCurrent_v2, int *context) {
    RETURN(NEEDS_START, push(context));
}

OWN_CALL(cuCtxPopCurrent_v2, int **context) {
    RETURN(UNDOES, depth ? !(*context = stack[--depth]) : violation(INVALID_CONTEXT, "a pop with no push"));
}

OWN_CALL(cuCtxGetCurrent, int **context) {
    RETURN(NEEDS_START, (*context = depth ? stack[depth - 1] : NULL, 0));
}

#ifndef SIM_OLD
OWN_CALL(cuStreamGetCtx, object *stream, int **context) {
    RETURN(NEEDS_DEVICE,
           WITH(stream = stream_of(stream, c.device), STREAM, -1, !(*context = &contexts[stream->device])));
}
#endif

/* Only ptxas knows the offsets, so these are of no use. */
OWN_CALL(cuFuncGetParamInfo, function *f, size_t index, size_t *offset, size_t *size) {
    RETURN(NEEDS_DEVICE, WITH(f, FUNCTION, c.device,
                              index < f->kernel.layout.count
                                  ? (*offset = SIZE_MAX, *size = f->kernel.layout.params[index].size, 0)
                                  : INVALID_VALUE));
}

OWN_CALL(cuFuncSetAttribute, function *f, int attribute, int value) {
    RETURN(NEEDS_DEVICE, WITH(f, FUNCTION, c.device, allow_shared(f, attribute, value)));
}

OWN_CALL(cuMemcpyAsync, void *to, const void *from, size_t bytes, void *stream) {
    RETURN(NEEDS_DEVICE, copy_rows(c.device, stream, to, bytes, from, bytes, bytes, 1));
}

/* CUDA_MEMCPY2D is sixteen words. As the real one may, this refuses an odd pitch. */
OWN_CALL(cuMemcpy2DAsync_v2, const void *description, void *stream) {
    union {
        size_t number;
        void *pointer;
        int type;
    } w[16];
    memcpy(w, description, sizeof w);
    RETURN(NEEDS_DEVICE,
           w[2].type != 4 || w[9].type != 4 || w[0].number | w[1].number | w[7].number | w[8].number
               ? violation(INVALID_VALUE, "a 2-D copy that is not unified")
           : (w[6].number | w[13].number) % 2
               ? INVALID_VALUE
               : copy_rows(c.device, stream, w[11].pointer, w[13].number, w[4].pointer, w[6].number,
                           w[14].number, w[15].number));
}

#define OLD_ABI(name)                                                                                        \
    OWN_CALL(name, void) {                                                                                   \
        RETURN(NEEDS_NOTHING, violation(INVALID_VALUE, "the unversioned symbol " #name));                    \
    }
OLD_ABI(cuMemAlloc)
OLD_ABI(cuMemFree)
OLD_ABI(cuMemGetInfo)
OLD_ABI(cuDeviceTotalMem)
OLD_ABI(cuMemcpy2DAsync)
OLD_ABI(cuCtxPushCurrent)
OLD_ABI(cuCtxPopCurrent)
OLD_ABI(cuStreamDestroy)
OLD_ABI(cuEventDestroy)
