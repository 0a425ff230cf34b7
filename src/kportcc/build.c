/* Builds each family in a process of its own, so that they run side by side and a crash in LLVM is contained.
 */
#include "frontend.h"
#include "lowering.h"
#include "process.h"

#include <llvm-c/DebugInfo.h>
#include <unistd.h>

static kp_blob blob_of(const program *p, image_list images) {
    kp_blob blob = {.kernels = allocate(p->kernels.count, sizeof *blob.kernels),
                    .variables = allocate(p->variables.count, sizeof *blob.variables),
                    .images = images.items,
                    .image_count = (uint32_t)images.count};
    FOR_EACH(k, p->kernels)
        blob.kernels[blob.kernel_count++] = k->spec;
    FOR_EACH(v, p->variables)
        blob.variables[blob.variable_count++] = v->spec;
    return blob;
}

static image_list build_family(const program *p, target_family family) {
    static image_builder *const builders[FAMILIES] = {build_host, build_host, build_ptx, build_hsaco,
                                                      build_spirv};
    LLVMModuleRef module = read_module(compile_entries(p, family));
    prepare_module(p, module, family);
    image_list images = {0};
    FOR_EACH(t, p->options.targets)
        if (t->family == family && p->options.reports)
            report_target(p, module, t, builders[family]);
    /* Only the report or the checks needed the lines. */
    if (!p->options.has_debug_info)
        LLVMStripModuleDebugInfo(module);
    FOR_EACH(t, p->options.targets)
        if (t->family == family)
            builders[family](p, LLVMCloneModule(module), t, &images);
    return images;
}

/* One image serves every processor of the family. */
static image_list build_checked(program p, target_family family) {
    p.is_checked = true;
    p.options.reports = false;
    p.options.targets = parse_targets(family == FAMILY_X86 ? "x86-64" : "aarch64");
    enter_scratch("checked");
    return build_family(&p, family);
}

typedef struct job {
    target_family family;
    bool is_checked;
    pid_t child;
    const char *log, *output;
} job;

typedef LIST(job) job_list;

static void start_job(const program *p, target_family family, bool is_checked, job_list *jobs) {
    FOR_EACH(started, *jobs)
        if (started->family == family && started->is_checked == is_checked)
            return;
    job next = {family, is_checked, 0, write_scratch(text_of("%zu.log", jobs->count), (bytes){"", 0}),
                scratch_path(text_of("%zu.kpb", jobs->count))};
    next.child = start_child();
    if (next.child == 0) {
        if (!freopen(next.log, "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0))
            _exit(1);
        stage_output(next.output, write_blob(blob_of(p, is_checked ? build_checked(*p, family)
                                                                   : build_family(p, family))));
        commit_outputs();
        _exit(0);
    }
    PUSH(*jobs, next);
}

bytes build_blob(const program *p) {
    job_list jobs = {0};
    FOR_EACH(t, p->options.targets)
        start_job(p, t->family, false, &jobs);
    FOR_EACH(t, p->options.targets)
        if (p->options.adds_checks && (is_host(t->family) || t == p->options.targets.items))
            start_job(p, is_host(t->family) ? t->family : NATIVE_FAMILY, true, &jobs);
    const job *failed = NULL;
    FOR_EACH(j, jobs)
        if (!await_child(j->child, text_of("LLVM's back end for %s", family_triple(j->family))) && !failed)
            failed = j;
    /* The others mostly fail for the same reason. */
    if (failed) {
        fputs(read_file(failed->log).data, stderr);
        die("cannot compile %s for %s; --targets can leave that out", p->options.source,
            family_triple(failed->family));
    }
    image_list images = {0};
    FOR_EACH(j, jobs) {
        fputs(read_file(j->log).data, stderr);
        kp_blob part = read_blob(j->output);
        for (uint32_t i = 0; i < part.image_count; i++)
            PUSH(images, part.images[i]);
    }
    if (p->options.reports)
        print_report(p);
    return write_blob(blob_of(p, images));
}
