#ifndef KP_QUIRKS_ALONE_H
#define KP_QUIRKS_ALONE_H

#include "kportcc/ir/steps.h"

/* For kport-opt: a pass for each rewrite of IR in list.cpp, which has the name of its quirk. */
step_list quirks_alone(void);

#endif
