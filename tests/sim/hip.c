/* A gfx1100, with warps of 32, and a gfx90a, with 64. It is ROCm 7, or with SIM_OLD ROCm 5.2. */
#include "sim.h"

#include <string.h>

enum { COPY_ANY_WAY = 4 };

static const char *const architectures[DEVICES] = {"gfx1100", "gfx90a:sramecc+:xnack-"};
static _Thread_local int chosen;

int current_device(void) {
    return chosen;
}

int warp_size(int device) {
    return device ? 64 : 32;
}

bool runs_target(int device, const kp_image *image) {
    size_t length = strcspn(architectures[device], ":");
    return image->kind == KP_IMAGE_HSACO && !strncmp(image->target, architectures[device], length) &&
           !strstr(image->target, "xnack+");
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
                             [74] = MOST_SHARED,
                             [87] = warp_size(device)};
    if (attribute < 0 || attribute >= 100 || !values[attribute])
        return violation(INVALID_VALUE, "device attribute %d", attribute);
    *value = values[attribute];
    return 0;
}

static int get_properties(char *properties, int device, size_t size, size_t arch_at) {
    memset(properties, 0, size);
    memcpy(properties + arch_at, architectures[device], strlen(architectures[device]) + 1);
    return 0;
}

EXPORTED const char *hipGetErrorName(int code);
const char *hipGetErrorName(int code) {
    return code == ILLEGAL_ADDRESS ? "hipErrorIllegalAddress" : "hipErrorSimulated";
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
    return stream->device;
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
