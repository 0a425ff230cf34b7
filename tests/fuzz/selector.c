#include "core/device/selector.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(calloc(size + 1, 1), data, size);
    kp_selector selector;
    kp_status status = kp_selector_parse(text, &selector);
    require(status == KP_OK || (status == KP_ERR_INVALID && strstr(kp_last_error(), "backend[:index]")));
    for (int i = 0; !status && i < selector.count; i++) {
        const kp_choice *choice = &selector.choices[i];
        /* The name becomes part of a path. */
        require(*choice->backend && strlen(choice->backend) < sizeof choice->backend &&
                !strpbrk(choice->backend, "/. "));
        require(choice->index >= KP_INDEX_LOCAL);
    }
    free(text);
    return 0;
}
