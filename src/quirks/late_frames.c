/* LLVM 22.1, the x86 back end: the loop that probes a large frame counts in r11. Where shrink-wrapping sets
 * the frame up after a function's first branch, r11 may hold a value, which is then lost. We know of no
 * report. Every frame is set up at its function's start. */
#include "known.h"
#include "kportcc/ir/llvm_passes.h"
#include "quirks.h"

void set_frames_up_early(void) {
    if (quirk_is_on("late_frames"))
        set_llvm_option("-enable-shrink-wrap=false");
}
