/* A fault unwinds the interpreter at once, so all that it allocates comes from pools. */
#include "card.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, CHUNK_ALIGNMENT = 64 };

typedef struct catcher {
    jmp_buf start;
    char *message;
    volatile int kind;
} catcher;

static _Thread_local catcher *innermost;

void fault(fault_kind kind, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(innermost->message, FAULT_BYTES, format, values);
    va_end(values);
    innermost->kind = (int)kind;
    longjmp(innermost->start, 1);
}

int attempt(void (*work)(void *), void *argument, char message[FAULT_BYTES]) {
    catcher own = {.message = message}, *outer = innermost;
    innermost = &own;
    if (!setjmp(own.start))
        work(argument);
    innermost = outer;
    return own.kind;
}

typedef struct chunk {
    struct chunk *before;
} chunk;

void *take(pool *p, size_t bytes) {
    size_t alignment = bytes < CHUNK_ALIGNMENT ? 16 : CHUNK_ALIGNMENT;
    if (p->used + bytes + alignment > p->size) {
        p->size = sizeof(chunk) + alignment + (bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
        chunk *added = calloc(1, p->size);
        if (!added)
            abort();
        added->before = p->last;
        p->last = added;
        p->used = sizeof *added;
    }
    char *start = (char *)p->last + p->used;
    start += -(uintptr_t)start % alignment;
    p->used = (size_t)(start + bytes - (char *)p->last);
    return start;
}

char *take_text(pool *p, const char *text, size_t length) {
    return memcpy(take(p, length + 1), text, length);
}

void empty_pool(pool *p) {
    for (chunk *before; p->last; p->last = before) {
        before = p->last->before;
        free(p->last);
    }
    *p = (pool){0};
}
