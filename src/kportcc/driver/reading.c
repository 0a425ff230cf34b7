/* All that comes before the families part: the front end, and the analysis. */
#include "driver.h"
#include "kportcc/analyse/analysis.h"
#include "kportcc/front/frontend.h"
#include "kportcc/link/link.h"

choice read_program(program *p) {
    const options *o = &p->options;
    parse_sources(&p->options);
    FOR_EACH(s, o->sources)
        PUSH(p->analysed, compile_for_analysis(o, s));
    scan_sources(p);
    LLVMModuleRef linked = link_sources(p, NATIVE_FAMILY, p->analysed);
    const bool is_lossy = has_lost_values(linked);
    analyse(p, linked);
    const choice work = choose_work(p, linked);
    bool has_changed = false;
    FOR_EACH(s, p->options.sources)
        has_changed |= forestall_folding(o, s, is_lossy);
    stop_on_errors();
    if (has_changed && p->variables.count)
        renew_initial_values(p);
    return work;
}
