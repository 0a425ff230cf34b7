/* kportcc: compiles a C file's kernels into a fat binary. */
#include "driver.h"
#include "kportcc/analyse/analysis.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/launchers.h"
#include "kportcc/front/frontend.h"

#include <string.h>

int main(int argc, char **argv) {
    program p = {.options = parse_options(argv + (argc > 0))};
    const options *o = &p.options;
    start_work();
    const char *dependencies = scratch_path("dependencies");
    LLVMModuleRef module = read_module(compile_for_analysis(o, dependencies));
    scan_source(&p);
    analyse(&p, module);
    bytes blob = build_blob(&p);
    bytes content = o->writes_launchers ? launcher_source(&p, blob) : blob;

    hold_interruptions();
    if (o->dependency_file)
        stage_output(o->dependency_file, read_file(dependencies));
    if (o->writes_launchers)
        stage_output(text_of("%.*sh", (int)strlen(o->output) - 1, o->output), launcher_header(&p));
    stage_output(o->output, content);
    commit_outputs();
    return 0;
}
