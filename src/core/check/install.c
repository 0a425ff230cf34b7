#include "checks.h"
#include "ledger.h"
#include "policy.h"

kp_status kp_install_checks(const kp_settings *settings, kp_device *device) {
    KP_TRY(kp_policy_set(settings));
    if (kp_has_streams(device)) {
        kp_say("KPORT_CHECK: nothing is checked on %s; set KPORT_BACKEND to pthreads or omp",
               device->info.backend);
        return KP_OK;
    }
    device->is_checked = true;
    kp_observers *observers = &device->observers;
    observers->allocated = kp_ledger_add;
    observers->freed = kp_ledger_free;
    observers->destroyed = kp_ledger_remove;
    observers->trimmed = kp_ledger_retire_all;
    observers->vet_kernel = kp_check_as_gpu;
    observers->launch_refused = kp_note_refusal;
    observers->stamp_launch = kp_ledger_frees;
    observers->start_launch = kp_start_checked_launch;
    return KP_OK;
}
