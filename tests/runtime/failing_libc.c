#include "failing_libc.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *real_malloc(size_t) __asm__("__libc_malloc");
void *real_calloc(size_t, size_t) __asm__("__libc_calloc");
void *real_realloc(void *, size_t) __asm__("__libc_realloc");
void *real_memalign(size_t, size_t) __asm__("__libc_memalign");
void real_free(void *) __asm__("__libc_free");

enum { MOST_BLOCKS = 1024 };

static atomic_long calls_to_failure = -1;
static _Atomic(void *) blocks[MOST_BLOCKS];

long fail_libc_call(long calls_before) {
    return atomic_exchange(&calls_to_failure, calls_before);
}

long live_blocks(void) {
    long count = 0;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        count += blocks[i] != NULL;
    return count;
}

/* dladdr() would take the loader's lock, which a thread may hold while it waits for the caller. */
static bool is_kport(void *caller) {
    struct dl_find_object found;
    return !_dl_find_object(caller, &found) && strstr(found.dlfo_link_map->l_name, "/libkport");
}

static bool fails(void *caller) {
    if (!is_kport(caller) || atomic_fetch_sub(&calls_to_failure, 1) != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void replace(void *old, void *new) {
    for (size_t i = 0; old != new && i < MOST_BLOCKS; i++)
        if (blocks[i] == old && atomic_compare_exchange_strong(&blocks[i], &(void *){old}, new))
            return;
}

static void *noted(void *caller, void *p) {
    if (is_kport(caller))
        replace(NULL, p);
    return p;
}

#define CALLER __builtin_return_address(0)
#define ALLOCATE(call) (fails(CALLER) ? NULL : noted(CALLER, call))

static void *resized(void *p, size_t size) {
    replace(p, NULL);
    return real_realloc(p, size);
}

void *malloc(size_t size) {
    return ALLOCATE(real_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return ALLOCATE(real_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
    return ALLOCATE(real_memalign(alignment, size));
}

void *realloc(void *p, size_t size) {
    return ALLOCATE(resized(p, size));
}

void *reallocarray(void *p, size_t count, size_t size) {
    return ALLOCATE(resized(p, count * size));
}

char *strdup(const char *text) {
    return ALLOCATE(memcpy(real_malloc(strlen(text) + 1), text, strlen(text) + 1));
}

void free(void *p) {
    replace(p, NULL);
    real_free(p);
}

#define NEXT(name)                                                                                           \
    __typeof__(name) *next;                                                                                  \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    NEXT(mmap);
    return fails(CALLER) ? MAP_FAILED : next(address, size, protection, flags, fd, offset);
}

void *tsearch(const void *key, void **root, int (*compare)(const void *, const void *)) {
    NEXT(tsearch);
    return fails(CALLER) ? NULL : next(key, root, compare);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    NEXT(pthread_create);
    return fails(CALLER) ? EAGAIN : next(thread, attributes, run, argument);
}
