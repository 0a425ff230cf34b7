/* The allocations of checked devices. A freed one stays here, and unused, for a while. */
#ifndef KP_LEDGER_H
#define KP_LEDGER_H

#include "core/memory/memory.h"

typedef struct kp_ledger_entry {
    kp_pointer_info info;
    uint64_t number;
    bool is_freed;
} kp_ledger_entry;

kp_status kp_ledger_add(kp_allocation *allocation);
/* Marks it as freed, and retires those that were freed longest ago. */
void kp_ledger_free(kp_allocation *allocation);
void kp_ledger_retire_all(void);
/* Just before its memory goes back. */
void kp_ledger_remove(kp_allocation *allocation);

/* How many frees there have been. A launch may use what is freed after it was enqueued. */
uint64_t kp_ledger_frees(void);
/* The allocation that holds `p` or ends at it, as it was after that many frees. */
bool kp_ledger_find(const void *p, uint64_t frees, kp_ledger_entry *out_entry);

#endif
