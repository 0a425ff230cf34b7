/* kportcc: compiles the kernels of some sources into a fat binary. */
#include "driver.h"
#include "kportcc/analyse/analysis.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/launchers.h"
#include "kportcc/front/frontend.h"
#include "kportcc/link/layouts.h"
#include "kportcc/link/link.h"

#include <string.h>

int main(int argc, char **argv) {
    program p = {.options = parse_options(argv + (argc > 0))};
    const options *o = &p.options;
    obey_warning_flags(o);
    start_work();
    parse_sources(&p.options);
    FOR_EACH(s, o->sources)
        PUSH(p.analysed, compile_for_analysis(o, s));
    scan_sources(&p);
    LLVMModuleRef linked = link_sources(&p, NATIVE_FAMILY, p.analysed);
    const bool is_lossy = has_lost_values(linked);
    p.layouts = note_layouts(linked);
    analyse(&p, linked);
    const choice work = choose_work(&p, linked);
    bool has_changed = false;
    FOR_EACH(s, p.options.sources)
        has_changed |= forestall_folding(o, s, is_lossy);
    stop_on_errors();
    if (has_changed && p.variables.count)
        renew_initial_values(&p);
    bytes blob = build_blob(&p, work);
    bytes content = o->writes_launchers ? launcher_source(&p, blob) : blob;

    hold_interruptions();
    if (o->dependency_file)
        stage_output(o->dependency_file, dependency_rules(o));
    if (o->writes_launchers)
        stage_output(text_of("%.*s.h", (int)(strrchr(o->output, '.') - o->output), o->output),
                     launcher_header(&p));
    stage_output(o->output, content);
    commit_outputs();
    return 0;
}
