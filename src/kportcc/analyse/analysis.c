#include "analysis.h"
#include "kportcc/ir/initialisers.h"
#include "kportcc/link/link.h"
#include "passes.h"

#include <string.h>

// clang-format off
static const step steps[] = {
    {ALL, RUN(note_layouts)},
    {ALL, RUN(read_marks)},
    {ALL, RUN(expand_shared_initialisers)},
    {ALL, RUN(lay_out_variables)},
    {ALL, RUN(require_code)},

    {ALL, RUN(forget_source)},
    {ALL, RUN(resolve_pointers)},
    {ALL, RUN(find_meetings_apart)},
    {ALL, RUN(find_lockstep)},
    {ALL, RUN(pause_in_all_waits)},
    {ALL, RUN(keep_warps_in_step)},
    {ALL, RUN(read_facts)},
    {ALL, RUN(choose_warp_sizes)},

    {ALL, RUN(tidy_cpp)},
    {ALL, RUN(refuse_unportable)},
    {ALL, RUN(read_live_facts)},
};
// clang-format on

const step_list analysis_steps = STEPS(steps);

void analyse(program *p, LLVMModuleRef module) {
    /* What is refused does not depend on -O. */
    const int level = p->options.level;
    p->options.level = 1;
    run_steps(analysis_steps, &(unit){p, NATIVE_FAMILY, .module = module});
    p->options.level = level;
}

void renew_initial_values(program *p) {
    options quiet = p->options;
    memset(&quiet.warning_flags, 0, sizeof quiet.warning_flags);
    push_all(&quiet.warning_flags, p->options.warning_flags);
    PUSH(quiet.warning_flags, "-w");
    quiet.dependency_file = NULL;
    FOR_EACH(s, quiet.sources)
        p->analysed.items[s - quiet.sources.items] = compile_for_analysis(&quiet, s);
    LLVMModuleRef module = link_sources(p, NATIVE_FAMILY, p->analysed);
    expand_shared_initialisers(module);
    lay_out_variables(&(unit){p, NATIVE_FAMILY, .module = module});
    stop_on_errors();
}
