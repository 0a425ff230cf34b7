/* Which host images this CPU can run. */
#ifndef KP_CPU_LEVEL_H
#define KP_CPU_LEVEL_H

#include "common.h"

typedef struct kp_x86_features {
    uint32_t leaf1_ecx, leaf7_ebx, extended1_ecx;
    uint64_t xcr0;
} kp_x86_features;

/* The x86-64 microarchitecture level, 1 to 4, that both the CPU and the system support. */
int kp_x86_level(kp_x86_features features);

/* This CPU's level, capped by KPORT_CPU_LEVEL. Other architectures have the one level 1. */
kp_status kp_cpu_level(int *out_level);
const char *kp_level_target(int level);
/* 0 for a target of another architecture. */
int kp_target_level(const char *target);

#endif
