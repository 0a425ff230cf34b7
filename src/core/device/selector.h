#ifndef KP_SELECTOR_H
#define KP_SELECTOR_H

#include "core/base/base.h"

enum { KP_BACKEND_NAME_BYTES = 32, KP_MAX_CHOICES = 32, KP_INDEX_ANY = -1, KP_INDEX_LOCAL = -2 };

typedef struct kp_choice {
    char backend[KP_BACKEND_NAME_BYTES]; /* lower case, and safe in a file name */
    int index;
} kp_choice;

typedef struct kp_selector {
    int count;
    kp_choice choices[KP_MAX_CHOICES];
} kp_selector;

/* Text of spaces alone gives no choices. */
kp_status kp_selector_parse(const char *text, kp_selector *out);

/* This process's rank among those of its node, from the MPI launcher's environment; 0 without one. */
kp_status kp_local_rank(int *out_rank);

#endif
