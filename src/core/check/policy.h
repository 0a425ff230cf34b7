/* What becomes of a finding: KPORT_CHECK_CONTINUE and KPORT_CHECK_SUPPRESS. */
#ifndef KP_CHECK_POLICY_H
#define KP_CHECK_POLICY_H

#include "core/base/settings.h"

/* Reads the suppression file. What it sets holds for the whole process. */
kp_status kp_policy_set(const kp_settings *settings);

/* As kp_check.stops. */
bool kp_policy_stops(const char *kernel, kp_finding_kind kind, const char *place, const char *text);

#endif
