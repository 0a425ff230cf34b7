/* The C that a host program compiles. */
#ifndef KPORTCC_LAUNCHERS_H
#define KPORTCC_LAUNCHERS_H

#include "kportcc/base/program.h"

bytes launcher_header(const program *p);
bytes launcher_source(const program *p, bytes blob);

#endif
