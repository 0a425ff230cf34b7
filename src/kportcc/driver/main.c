/* kportcc: compiles the kernels of some sources into a fat binary. */
#include "driver.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/launchers.h"
#include "kportcc/front/frontend.h"

#include <string.h>

int main(int argc, char **argv) {
    program p = {.options = parse_options(argv + (argc > 0), WITH_OUTPUT)};
    const options *o = &p.options;
    obey_warning_flags(o);
    start_work();
    const choice work = read_program(&p);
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
