/* Arrays of any kp_type, and the checks of each algorithm against a plain loop. */
#ifndef KP_NUMBERS_H
#define KP_NUMBERS_H

#include "harness.h"

#include <kport/algorithms.h>

typedef struct numbers {
    kp_type type;
    kp_idx n;
    void *host, *on_device;
} numbers;

size_t width(kp_type type);
bool is_real(kp_type type);
uint64_t bits_at(kp_type type, const void *p, kp_idx i);
uint64_t bits_of(kp_type type, double real);
uint64_t draw_key(kp_type type);
numbers make(kp_type type, kp_idx n, uint64_t (*draw_one)(kp_type));
const void *now(numbers x);
uint64_t reduced(kp_reduction reduction, numbers x);

void check_extreme(kp_reduction reduction, numbers x);
void check_reductions(kp_type type, kp_idx n);
void check_scans(kp_type type, kp_idx n);
void check_compaction_by(kp_type type, kp_idx n, const uint8_t *keep);
void check_compaction(kp_type type, kp_idx n);
void check_sorts_of(numbers keys);
void check_sorts(kp_type type, kp_idx n);
/* Runs the check on one type in each `step`. */
void for_types(void (*check)(kp_type, kp_idx), kp_idx n, int step);

#endif
