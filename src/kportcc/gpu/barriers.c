#include "gpu.h"
#include "kportcc/base/remarks.h"

void settle_kernels(unit *u) {
    const program *p = u->program;
    target_family family = u->family;
    native_meetings native = family == FAMILY_PTX   ? MEET_ANYWHERE
                             : family == FAMILY_AMD ? MEET_IN_STEP
                                                    : MEET_ALL_ALIKE;
    FOR_EACH(k, p->kernels)
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; threads_meet(k) && kind <= KP_ENTRY_SIMPLE; kind++) {
            meeting_way way =
                settle_meetings(find_entry(u->module, k, kind), native, k->may_wait || k->apart.file);
            if (way != DIRECTLY && kind == KP_ENTRY_SIMPLE)
                add_note(p, k, family, REMARK_ADVICE,
                         text_of("on %s its barriers run in rounds: %s",
                                 way == BOTH_WAYS ? "PoCL" : family_name(family),
                                 way == BOTH_WAYS ? "a branch or a pass of a loop may skip one"
                                 : k->may_wait    ? "a loop may wait for another thread"
                                 : k->apart.file  ? "the lanes of a mask may meet in two places"
                                 : native == MEET_IN_STEP
                                     ? "a thread may write to memory and end while others wait"
                                     : "threads may part before one"));
        }
}
