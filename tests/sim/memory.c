/* Device memory lies in an arena that is unreadable except while a stream works. */
#include "sim.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 256, PAGE = 4096 };

typedef struct allocation {
    object head;
    char *start;
    size_t bytes;
    long pending;
    struct allocation *higher; /* in the arena */
} allocation;

static char *arena;
static size_t arena_top, used_bytes;
static allocation *lowest;
static void *allocations; /* a tree */
static int openers;

void open_memory(void) {
    if (openers++ == 0 && arena)
        mprotect(arena, arena_top, PROT_READ | PROT_WRITE);
}

void close_memory(void) {
    if (--openers == 0 && arena)
        mprotect(arena, arena_top, PROT_NONE);
}

/* Each has the byte past its end, too. */
static int by_place(const void *left, const void *right) {
    const allocation *a = left, *b = right;
    return ((uintptr_t)a->start > (uintptr_t)b->start + b->bytes) -
           ((uintptr_t)a->start + a->bytes < (uintptr_t)b->start);
}

static allocation *find(const void *p) {
    allocation **found = (allocation **)tfind(&(allocation){.start = (char *)p}, &allocations, by_place);
    return found ? *found : NULL;
}

void *hold_memory(int device, uint64_t address, region *out) {
    allocation *b = find((void *)address);
    if (!b || address == (uintptr_t)b->start + b->bytes ||
        (b->head.kind == DEVICE_MEMORY && b->head.device != device))
        return NULL;
    *out =
        (region){(uintptr_t)b->start, b->bytes, b->head.kind == DEVICE_MEMORY ? DEVICE_REGION : HOST_REGION};
    b->pending++;
    return b;
}

void let_go_of_memory(void *held) {
    ((allocation *)held)->pending--;
}

/* CUDA sets the largest stack so far aside for each thread that could be resident, and never gives it back.
 * The threads are about those of a real card with this much memory. */
int reserve_stacks(int device, size_t bytes_each) {
    enum { RESIDENT_THREADS = 32 * 1536, DEFAULT_STACK = 1024 };
    static size_t reserved[DEVICES] = {DEFAULT_STACK, DEFAULT_STACK};
    size_t more = bytes_each > reserved[device] ? bytes_each - reserved[device] : 0;
    if (more * RESIDENT_THREADS > MEMORY_BYTES - used_bytes)
        return OUT_OF_MEMORY;
    reserved[device] += more;
    used_bytes += more * RESIDENT_THREADS;
    return 0;
}

static bool place_in_arena(allocation *b) {
    if (!arena)
        arena = mmap(NULL, MEMORY_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    size_t at = 0;
    allocation **link = &lowest;
    for (; *link && at + b->bytes >= (size_t)((*link)->start - arena); link = &(*link)->higher)
        at = round_up((size_t)((*link)->start - arena) + (*link)->bytes + 1, ALIGNMENT);
    if (arena == MAP_FAILED || at + b->bytes > MEMORY_BYTES)
        return false;
    b->start = arena + at;
    b->higher = *link;
    *link = b;
    if (at + b->bytes > arena_top)
        arena_top = round_up(at + b->bytes, PAGE);
    return !openers || !mprotect(arena, arena_top, PROT_READ | PROT_WRITE);
}

static int alloc(object_kind kind, int device, void **out_p, size_t bytes) {
    if (bytes == 0)
        return violation(INVALID_VALUE, "an allocation of 0 bytes");
    if (bytes > MEMORY_BYTES - used_bytes)
        return kind == MANAGED_MEMORY ? violation(OUT_OF_MEMORY, "more managed memory than is free")
                                      : OUT_OF_MEMORY;
    allocation *b = new_object(kind, device, sizeof *b);
    b->bytes = bytes;
    if (kind != DEVICE_MEMORY)
        b->start = aligned_alloc(ALIGNMENT, round_up(bytes + 1, ALIGNMENT));
    if (kind == DEVICE_MEMORY ? !place_in_arena(b) : !b->start) {
        unlist_object(b);
        free(b);
        return OUT_OF_MEMORY;
    }
    if (!tsearch(b, &allocations, by_place))
        abort();
    used_bytes += bytes;
    *out_p = b->start;
    return 0;
}

static int release(void *p, bool is_pinned) {
    allocation *b = find(p);
    if (!b || b->start != p || (b->head.kind == PINNED_MEMORY) != is_pinned)
        return violation(INVALID_VALUE, "a free of a foreign pointer, or by the wrong call");
    if (b->pending)
        return violation(INVALID_VALUE, "a free of memory that pending work uses");
    unlist_object(b);
    tdelete(b, &allocations, by_place);
    used_bytes -= b->bytes;
    allocation **link = &lowest;
    while (*link && *link != b)
        link = &(*link)->higher;
    size_t skipped = -(uintptr_t)p % PAGE;
    if (*link && b->bytes > skipped + PAGE)
        madvise(b->start + skipped, (b->bytes - skipped) / PAGE * PAGE, MADV_DONTNEED);
    if (*link)
        *link = b->higher;
    else
        free(b->start);
    free(b);
    return 0;
}

CALL(cuMemAlloc_v2, hipMalloc, void **p, size_t bytes) {
    RETURN(NEEDS_DEVICE, alloc(DEVICE_MEMORY, c.device, p, bytes));
}

CALL(cuMemHostAlloc, hipHostMalloc, void **p, size_t bytes, unsigned flags) {
    RETURN(NEEDS_DEVICE, flags == 3
                             ? alloc(PINNED_MEMORY, c.device, p, bytes)
                             : violation(INVALID_VALUE, "pinned memory that is not portable and mapped"));
}

CALL(cuMemAllocManaged, hipMallocManaged, void **p, size_t bytes, unsigned flags) {
    RETURN(NEEDS_DEVICE, flags == 1 ? alloc(MANAGED_MEMORY, c.device, p, bytes)
                                    : violation(INVALID_VALUE, "managed memory that is not global"));
}

CALL(cuMemAllocAsync, hipMallocAsync, void) {
    RETURN(NEEDS_DEVICE, violation(NOT_PERMITTED, "memory from a stream-ordered pool"));
}

CALL(cuMemFree_v2, hipFree, void *p) {
    RETURN(UNDOES, release(p, false));
}

CALL(cuMemFreeHost, hipHostFree, void *p) {
    RETURN(UNDOES, release(p, true));
}

CALL(cuMemGetInfo_v2, hipMemGetInfo, size_t *available, size_t *total) {
    RETURN(NEEDS_DEVICE, (*available = MEMORY_BYTES - used_bytes, *total = MEMORY_BYTES, 0));
}

typedef struct transfer {
    work head;
    char *to;
    const char *from; /* NULL for a fill */
    size_t to_pitch, from_pitch, row_bytes, rows;
    uint32_t pattern;
    allocation *sides[2];
} transfer;

static int run_transfer(work *w) {
    const transfer *t = (transfer *)w;
    if (!t->from && t->row_bytes == 1)
        memset(t->to, (int)t->pattern, t->rows);
    else
        for (size_t row = 0; row < t->rows; row++)
            memcpy(t->to + row * t->to_pitch,
                   t->from ? t->from + row * t->from_pitch : (const char *)&t->pattern, t->row_bytes);
    return 0;
}

static void finish_transfer(work *w) {
    for (int side = 0; side < 2; side++)
        if (((transfer *)w)->sides[side])
            ((transfer *)w)->sides[side]->pending--;
}

static int hold_transfer(work *w) {
    transfer *t = (transfer *)w;
    for (int side = 0; side < 2; side++)
        if (t->sides[side] && t->sides[side] != find(side ? t->from : t->to))
            return violation(INVALID_VALUE, "a graph whose memory was freed");
    for (int side = 0; side < 2; side++)
        if (t->sides[side])
            t->sides[side]->pending++;
    return 0;
}

/* A graph may not copy from or to the host's ordinary memory. */
static bool is_pageable(const transfer *t, int side) {
    return !t->sides[side] && !is_in_module(side ? t->from : t->to);
}

static int add_transfer(int device, void *stream, transfer t) {
    stream = stream_of(stream, device);
    int code = check_handle(stream, STREAM, device);
    if (!code && (!t.row_bytes || !t.rows || t.row_bytes > t.to_pitch || t.row_bytes > t.from_pitch))
        code = violation(INVALID_VALUE, "a copy that is empty, or wider than its pitch");
    for (int side = 0; !code && side < (t.from ? 2 : 1); side++) {
        const char *start = side ? t.from : t.to;
        const allocation *b = t.sides[side] = find(start);
        if (b ? start + (t.rows - 1) * (side ? t.from_pitch : t.to_pitch) + t.row_bytes > b->start + b->bytes
              : !t.from || (arena && (size_t)(start - arena) < MEMORY_BYTES))
            code = violation(INVALID_VALUE, "a copy or a fill outside an allocation");
    }
    if (code)
        return code;
    /* On ROCm 7.0 a captured memset leaves stale bytes, and says nothing (pytorch 197377). */
    bool is_lost = IS_HIP && !t.from && is_capturing(*place_of(stream));
    t.head = (work){.run = is_lost ? NULL : run_transfer,
                    .finish = finish_transfer,
                    .hold = hold_transfer,
                    .graph_bytes = is_pageable(&t, 0) || (t.from && is_pageable(&t, 1)) ? 0 : sizeof t};
    return add_work(stream, memcpy(allocate(sizeof t), &t, sizeof t));
}

int copy_rows(int device, void *stream, void *to, size_t to_pitch, const void *from, size_t from_pitch,
              size_t row_bytes, size_t rows) {
    return add_transfer(device, stream,
                        (transfer){.to = to,
                                   .from = from,
                                   .to_pitch = to_pitch,
                                   .from_pitch = from_pitch,
                                   .row_bytes = row_bytes,
                                   .rows = rows});
}

static int fill(int device, void *stream, void *p, uint32_t pattern, size_t size, size_t count) {
    if ((uintptr_t)p % size)
        return violation(INVALID_VALUE, "a fill that is not aligned to its pattern");
    return add_transfer(device, stream,
                        (transfer){.to = p,
                                   .to_pitch = size,
                                   .from_pitch = size,
                                   .row_bytes = size,
                                   .rows = count,
                                   .pattern = pattern});
}

CALL(cuMemsetD8Async, hipMemsetD8Async, void *p, unsigned char value, size_t count, void *stream) {
    RETURN(NEEDS_DEVICE, fill(c.device, stream, p, value, 1, count));
}

CALL(cuMemsetD16Async, hipMemsetD16Async, void *p, unsigned short value, size_t count, void *stream) {
    RETURN(NEEDS_DEVICE, fill(c.device, stream, p, value, 2, count));
}

CALL(cuMemsetD32Async, hipMemsetD32Async, void *p, unsigned value, size_t count, void *stream) {
    RETURN(NEEDS_DEVICE, fill(c.device, stream, p, value, 4, count));
}

#if !IS_HIP
static int describe_pointer(int *out, int attribute, const allocation *b) {
    enum { MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9, ON_HOST = 1, ON_DEVICE = 2 };
    if (!b)
        return INVALID_VALUE;
    switch (attribute) {
    case MEMORY_TYPE: *out = b->head.kind == PINNED_MEMORY ? ON_HOST : ON_DEVICE; return 0;
    case IS_MANAGED: *out = b->head.kind == MANAGED_MEMORY; return 0;
    case DEVICE_ORDINAL: *out = b->head.device; return 0;
    default: return violation(INVALID_VALUE, "an attribute of pointers that is not simulated");
    }
}

OWN_CALL(cuPointerGetAttribute, int *out, int attribute, const void *p) {
    RETURN(NEEDS_START, describe_pointer(out, attribute, find(p)));
}
#endif
