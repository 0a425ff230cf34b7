/* <stdio.h> for kernels, which print with kp_printf. */
#include <kport/kernel/libc/hosted.h>
