/* For the kernels that are built into kport itself: the algorithms' and the self-test's. */
#ifndef KP_BUILT_IN_H
#define KP_BUILT_IN_H

#include <kport/kport.h>

#include <stdio.h>
#include <string.h>

/* Nobody runs kportcc on these, so the way out of a missing image is an option of kport's own build. */
static inline kp_status kp_advise_rebuild(kp_status status) {
    static const char flag[] = "`kportcc --targets ";
    const char *said = kp_last_error(), *advice = status == KP_ERR_NO_IMAGE ? strstr(said, flag) : NULL;
    if (!advice)
        return status;
    char message[4096];
    snprintf(message, sizeof message,
             "%.*sa build of kport itself, which these kernels are part of: `meson setup -Dtargets=%s",
             (int)(advice - said), said, advice + strlen(flag));
    return kp_set_last_error(status, message);
}

#endif
