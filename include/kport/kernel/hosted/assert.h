#include <kport/kernel/libc/assert.h>
