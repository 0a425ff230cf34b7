/* Builds each family in a process of its own, so that they run side by side and a crash in LLVM is contained.
 */
#include "driver.h"
#include "kportcc/base/process.h"
#include "kportcc/front/frontend.h"
#include "kportcc/link/link.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>
#include <unistd.h>

typedef LIST(kp_blob_tables) tables_list;

static kp_blob blob_of(const program *p, image_list images, tables_list tables) {
    kp_blob blob = {.kernels = allocate(p->kernels.count, sizeof *blob.kernels),
                    .variables = allocate(p->variables.count, sizeof *blob.variables),
                    .images = images.items,
                    .image_count = (uint32_t)images.count,
                    .tables = tables.items,
                    .tables_count = (uint32_t)tables.count,
                    .type_count = p->type_count,
                    .types = p->types};
    FOR_EACH(k, p->kernels)
        blob.kernels[blob.kernel_count++] = k->spec;
    FOR_EACH(v, p->variables)
        blob.variables[blob.variable_count++] = v->spec;
    return blob;
}

static kp_blob build_family(program p, target_family family, target_list built) {
    /* The tables that move count as variables from here on, but not in the blob. */
    size_t declared = p.variables.count;
    const unit u = lower_family(&p, family);
    FOR_EACH(t, p.options.targets)
        if (t->family == family && p.options.reports)
            survey_target(&u, t);
    /* Only the report or the checks needed the lines. */
    if (!p.options.has_debug_info)
        LLVMStripModuleDebugInfo(u.module);
    image_list images = {0};
    FOR_EACH(t, built)
        if (t->family == family)
            build_target(&u, t, &images);
    tables_list tables = {0};
    PUSH(tables, u.tables);
    p.variables.count = declared;
    return blob_of(&p, images, tables);
}

/* One image serves every processor of the family. */
static kp_blob build_checked(program p, target_family family) {
    p.is_checked = true;
    p.options.reports = false;
    p.options.targets = parse_targets(family == FAMILY_X86 ? "x86-64" : "aarch64");
    enter_scratch("checked");
    return build_family(p, family, p.options.targets);
}

typedef struct job {
    target_family family;
    target_list built;
    bool is_checked, skips_host_code;
    pid_t child;
    const char *log, *output;
} job;

typedef LIST(job) job_list;

static program without_host_code(program p, target_family family) {
    const reach reached = find_reach(&p);
    FOR_EACH(s, p.options.sources)
        skip_unreached(&p.options, s, reached, family);
    p.skips_host_code = true;
    return p;
}

static job start(const program *p, job j) {
    const char *name = text_of("%d-%d", j.family, j.is_checked);
    j.log = write_scratch(text_of("%s.log", name), (bytes){"", 0});
    j.output = scratch_path(text_of("%s.kpb", name));
    j.child = start_child();
    if (j.child == 0) {
        if (!freopen(j.log, "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0))
            _exit(1);
        LLVMInstallFatalErrorHandler(fail_inside);
        const program own = j.skips_host_code ? without_host_code(*p, j.family) : *p;
        const kp_blob part =
            j.is_checked ? build_checked(own, j.family) : build_family(own, j.family, j.built);
        stop_on_errors();
        stage_output(j.output, write_blob(part));
        commit_outputs();
        _exit(0);
    }
    return j;
}

static void start_once(const program *p, job j, job_list *jobs) {
    FOR_EACH(started, *jobs)
        if (started->family == j.family && started->is_checked == j.is_checked)
            return;
    PUSH(*jobs, start(p, j));
}

/* Builds ever fewer kernels, until it has one that fails alone. */
static const kernel *kernel_to_blame(program p, const job *failed) {
    p.options.reports = false;
    while (p.kernels.count > 1) {
        size_t all = p.kernels.count;
        p.kernels.count /= 2;
        if (await_child(start(&p, *failed).child) == SUCCEEDED) {
            p.kernels.items += p.kernels.count;
            p.kernels.count = all - p.kernels.count;
        }
    }
    return p.kernels.items;
}

static void explain(const program *p, const job *failed, ending how, bool did_all_fail) {
    stop_if_scratch_is_full();
    if (how == REFUSED || p->options.is_verbose)
        fputs(read_file(failed->log).data, stderr);
    if (how == REFUSED && did_all_fail)
        exit(1);
    if (how == REFUSED)
        die("cannot compile %s for %s; --targets can leave that out", p->options.sources.items->path,
            family_name(failed->family));
    const kernel *k = kernel_to_blame(*p, failed);
    error_at(k->place,
             "kportcc failed on kernel '%s' for %s. The fault is kport's, not the kernel's: please report "
             "it, with "
             "what --verbose prints. Meanwhile --targets can leave that out",
             k->spec.name, family_name(failed->family));
    exit(1);
}

static void take_part(const job *j, image_list *images, tables_list *tables) {
    kp_blob part = read_blob(j->output);
    bool has_tables = part.tables->size || part.tables->address_count;
    if (has_tables)
        PUSH(*tables, *part.tables);
    for (uint32_t i = 0; i < part.image_count; i++) {
        part.images[i].tables = has_tables ? (uint32_t)tables->count : 0;
        PUSH(*images, part.images[i]);
    }
}

bytes build_blob(const program *p, choice work) {
    job_list jobs = {0};
    FOR_EACH(t, work.lowered)
        start_once(p, (job){t->family, .built = work.built}, &jobs);
    FOR_EACH(t, p->options.targets)
        if (p->options.adds_checks && (is_host(t->family) || t == p->options.targets.items))
            start_once(p, (job){is_host(t->family) ? t->family : NATIVE_FAMILY, .is_checked = true}, &jobs);
    /* The others mostly fail for the same reason as the first. */
    const job *failed = NULL;
    ending worst = SUCCEEDED;
    bool did_all_fail = true;
    FOR_EACH(j, jobs) {
        ending how = await_child(j->child);
        /* This machine's reading has shown that its own family takes the host's code. */
        if (how != SUCCEEDED && !failed && j->family != NATIVE_FAMILY) {
            j->skips_host_code = true;
            *j = start(p, *j);
            how = await_child(j->child);
        }
        did_all_fail &= how != SUCCEEDED;
        if (how != SUCCEEDED && !failed) {
            failed = j;
            worst = how;
        }
    }
    if (failed)
        explain(p, failed, worst, did_all_fail);
    image_list images = {0};
    tables_list tables = {0};
    FOR_EACH(j, jobs) {
        fputs(read_file(j->log).data, stderr);
        take_part(j, &images, &tables);
    }
    if (p->options.reports)
        print_report(p);
    return write_blob(blob_of(p, images, tables));
}
