/* The targets that kportcc has, each between spaces. The runtime's advice names no other. */
#ifndef KP_BLOB_TARGETS_H
#define KP_BLOB_TARGETS_H

#define KP_X86_TARGETS " x86-64 x86-64-v2 x86-64-v3 x86-64-v4 "
#define KP_ARM_TARGETS " aarch64 "
/* PTX needs sm_70 for scoped fences. */
#define KP_PTX_TARGETS " sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_103 sm_110 sm_120 sm_121 "
#define KP_AMD_TARGETS                                                                                       \
    " gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 gfx1012"         \
    " gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102"               \
    " gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201"                                               \
    " gfx9-generic gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic "
#define KP_SPIRV_TARGETS " spirv "

#define KP_ALL_TARGETS KP_X86_TARGETS KP_ARM_TARGETS KP_PTX_TARGETS KP_AMD_TARGETS KP_SPIRV_TARGETS

#endif
