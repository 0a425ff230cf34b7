#include "ledger.h"

#include <search.h>

/* The newest is kept, whatever its size. */
enum { KEPT_BYTES = 256 << 20, LEAST_COST_BYTES = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *root;
static uint64_t allocations;
static _Atomic uint64_t frees_so_far;
static kp_allocation *oldest, *newest;
static size_t kept_bytes;

kp_status kp_ledger_add(kp_allocation *allocation) {
    pthread_mutex_lock(&lock);
    allocation->number = ++allocations;
    void *node = tsearch(allocation, &root, kp_compare_allocations);
    pthread_mutex_unlock(&lock);
    return node ? KP_OK : kp_fail_memory("the record of an allocation");
}

void kp_ledger_remove(kp_allocation *allocation) {
    pthread_mutex_lock(&lock);
    tdelete(allocation, &root, kp_compare_allocations);
    pthread_mutex_unlock(&lock);
}

static kp_allocation *take_oldest(bool takes_all) {
    pthread_mutex_lock(&lock);
    kp_allocation *taken = takes_all || (kept_bytes > KEPT_BYTES && oldest != newest) ? oldest : NULL;
    if (taken) {
        oldest = taken->newer;
        newest = oldest ? newest : NULL;
        kept_bytes -= taken->capacity + LEAST_COST_BYTES;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

void kp_ledger_free(kp_allocation *allocation) {
    pthread_mutex_lock(&lock);
    allocation->free_number = ++frees_so_far;
    *(newest ? &newest->newer : &oldest) = allocation;
    newest = allocation;
    kept_bytes += allocation->capacity + LEAST_COST_BYTES;
    pthread_mutex_unlock(&lock);
    for (kp_allocation *old; (old = take_oldest(false));)
        kp_allocation_retire(old);
}

void kp_ledger_retire_all(void) {
    for (kp_allocation *old; (old = take_oldest(true));)
        kp_allocation_retire(old);
}

uint64_t kp_ledger_frees(void) {
    return frees_so_far;
}

bool kp_ledger_find(const void *p, uint64_t frees, kp_ledger_entry *out_entry) {
    kp_allocation at = {.base = (char *)p, .capacity = 1},
                  before = {.base = (char *)((uintptr_t)p - 1), .capacity = 1};
    pthread_mutex_lock(&lock);
    kp_allocation **node = (kp_allocation **)tfind(&at, &root, kp_compare_allocations);
    if (!node)
        node = (kp_allocation **)tfind(&before, &root, kp_compare_allocations);
    if (node) {
        const kp_allocation *found = *node;
        *out_entry = (kp_ledger_entry){
            {.device = found->device, .base = found->base, .bytes = found->bytes, .kind = found->kind},
            found->number,
            found->free_number && found->free_number <= frees};
    }
    pthread_mutex_unlock(&lock);
    return node != NULL;
}
