/* What only HIP has. It is ROCm 7, or with SIM_OLD ROCm 5.2. */
#include "sim.h"

#include <stdio.h>
#include <string.h>

enum { COPY_ANY_WAY = 4 };

static _Thread_local int chosen;

int current_device(void) {
    return chosen;
}

static bool is_gfx9(int device) {
    return card_name(device)[3] == '9';
}

/* As the real one does, it reports a larger grid than a launch can have. */
static int get_attribute(int *value, int attribute, int device) {
    const int values[100] = {[10] = 1,
                             [24] = 1,
                             [26] = 1024,
                             1024,
                             1024,
                             INT32_MAX,
                             INT32_MAX,
                             INT32_MAX,
                             [56] = MOST_THREADS,
                             [63] = UNITS,
                             [74] = (int)most_shared(device),
                             [87] = is_gfx9(device) ? 64 : 32};
    if (attribute < 0 || attribute >= 100 || !values[attribute])
        return violation(INVALID_VALUE, "device attribute %d", attribute);
    *value = values[attribute];
    return 0;
}

static int get_properties(char *properties, int device, size_t size, size_t arch_at) {
    memset(properties, 0, size);
    snprintf(properties + arch_at, 256, "%s%s", card_name(device), is_gfx9(device) ? ":sramecc+:xnack-" : "");
    return 0;
}

EXPORTED const char *hipGetErrorName(int code);
const char *hipGetErrorName(int code) {
    return code == BAD_ADDRESS ? "hipErrorIllegalAddress" : "hipErrorSimulated";
}

OWN_CALL(hipGetDeviceProperties, char *properties, int device) {
    RETURN(NEEDS_START, get_properties(properties, device, 792, 396));
}

#ifdef SIM_OLD
enum { VERSION = 50221153 };
#else
enum { VERSION = 70051831 };

OWN_CALL(hipGetDevicePropertiesR0600, char *properties, int device) {
    RETURN(NEEDS_START, get_properties(properties, device, 1472, 1160));
}

OWN_CALL(hipGetStreamDeviceId, const object *stream) {
    return (uintptr_t)stream > 1 ? stream->device : chosen;
}
#endif

OWN_CALL(hipRuntimeGetVersion, int *version) {
    RETURN(NEEDS_NOTHING, !(*version = VERSION));
}

OWN_CALL(hipDeviceGetAttribute, int *value, int attribute, int device) {
    RETURN(NEEDS_START, get_attribute(value, attribute, device));
}

OWN_CALL(hipGetDevice, int *device) {
    RETURN(NEEDS_START, (*device = chosen, 0));
}

OWN_CALL(hipSetDevice, int device) {
    RETURN(UNDOES, device >= 0 && device < DEVICES ? (chosen = device, 0)
                                                   : violation(INVALID_DEVICE, "no device %d", device));
}

OWN_CALL(hipMemcpyAsync, void *to, const void *from, size_t bytes, int kind, void *stream) {
    RETURN(NEEDS_DEVICE, kind == COPY_ANY_WAY ? copy_rows(c.device, stream, to, bytes, from, bytes, bytes, 1)
                                              : INVALID_VALUE);
}

OWN_CALL(hipMemcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
         size_t rows, int kind, void *stream) {
    RETURN(NEEDS_DEVICE, kind == COPY_ANY_WAY
                             ? copy_rows(c.device, stream, to, to_pitch, from, from_pitch, row_bytes, rows)
                             : INVALID_VALUE);
}
