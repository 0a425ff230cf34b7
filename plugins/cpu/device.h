/* What a CPU backend's device handle points to. */
#ifndef KP_CPU_DEVICE_H
#define KP_CPU_DEVICE_H

typedef struct cpu_device {
    int workers, level;
} cpu_device;

#endif
