#include "host.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 4096 };

static const kp_idx most_elements = (kp_idx)1 << 56;

kp_status refuse(const char *function, const char *format, ...) {
    char message[MESSAGE_BYTES];
    size_t length = (size_t)snprintf(message, sizeof message, "%s: ", function);
    va_list values;
    va_start(values, format);
    vsnprintf(message + length, sizeof message - length, format, values);
    va_end(values);
    return kp_set_last_error(KP_ERR_INVALID, message);
}

/* Another library's memory is fine. */
static size_t room_at(const void *p) {
    kp_pointer_info found;
    return kp_pointer_find(p, &found) ? room_in(&found, p) : SIZE_MAX;
}

static kp_status check_array(const char *function, kp_idx n, const array *a, const array *written) {
    if (!a->width)
        return refuse(function, "the type of '%s' is not a kp_type", a->name);
    if (n == 0)
        return KP_OK;
    uintptr_t start = (uintptr_t)a->start, written_start = (uintptr_t)written->start;
    size_t bytes = (size_t)n * a->width;
    if (!start)
        return refuse(function, "'%s' is NULL", a->name);
    if (start % a->width)
        return refuse(function, "'%s' is at %p, which is not aligned to %zu bytes", a->name, a->start,
                      a->width);
    size_t room = room_at(a->start);
    if (bytes > room)
        return refuse(function,
                      "'%s' needs %zu bytes for %" PRId64 " elements, and its allocation has %zu left",
                      a->name, bytes, n, room);
    if (a != written && start < written_start + (size_t)n * written->width && written_start < start + bytes)
        return refuse(function, "'%s' overlaps '%s'", a->name, written->name);
    return KP_OK;
}

kp_status check_arrays(const char *function, kp_queue *queue, kp_idx n, const array *arrays) {
    if (!queue)
        return refuse(function, "'queue' is NULL");
    if (n < 0 || n > most_elements)
        return refuse(function, "n is %" PRId64 ", and must be from 0 to 2^56", n);
    for (const array *a = arrays; a->name; a++)
        KP_TRY(check_array(function, n, a, arrays));
    return KP_OK;
}
