/* kport-opt: runs passes of kportcc alone, for their tests. It is not installed. */
#include "kportcc/base/process.h"
#include "kportcc/base/remarks.h"
#include "kportcc/driver/driver.h"
#include "kportcc/emit/codegen.h"
#include "kportcc/ir/loop_remarks.h"
#include "opt.h"
#include "quirks/known.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: kport-opt --passes=A,B,... [options] FILE...\n"
    "\n"
    "Runs passes of kportcc, verifies the IR after each, and prints it. A FILE.ll has the IR that the first\n"
    "pass gets; several are the modules of several sources. From any other source, kportcc's front end and\n"
    "its earlier passes make that IR. What the vectorisers say of each loop comes first, as comments.\n"
    "  --passes=A,B,...        one with brackets is LLVM's, as in function(sroa,dce). One that needs the\n"
    "                          target's machine comes after aim_at_cpu, or its like\n"
    "  --targets=T             the one target; the default is x86-64-v3\n"
    "  --check                 work on a checked image\n"
    "  --image=FILE            write there the code that a pass has emitted\n"
    "  --facts                 work in the analysis, and print the kernels and variables in place of the IR\n"
    "  --report                keep a source's lines for those comments, and add each kernel's notes\n"
    "  --list, --list-quirks\n"
    "These say what the analysis would know of a FILE.ll. A FACT is a name, or NAME=NUMBER:\n"
    "  --kernel=NAME[,FACT...]\n"
    "  --variable=NAME[,FACT...]\n"
    "  --variant=FACT,...      which of the SPIR-V images it is\n"
    "All other options are kportcc's, as -O0, -x cuda and --without-quirk.\n";

static struct {
    LIST(step) steps;
    words kernels, variables, others;
    const char *image;
    variant variant;
    bool prints_facts;
} request;

static void add_steps(const char *list) {
    for (const char *end = list; *list; list = end + (*end == ',')) {
        end = list;
        for (int depth = 0; *end && (depth || *end != ','); end++)
            depth += (*end == '(') - (*end == ')');
        const char *name = text_of("%.*s", (int)(end - list), list);
        PUSH(request.steps, strchr(name, '(') ? (step){.name = name, .llvm_passes = name} : *find_step(name));
    }
}

static _Noreturn void list_passes(void) {
    const words names = pass_names();
    FOR_EACH(name, names)
        puts(*name);
    exit(0);
}

static void take_option(const char *word) {
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        exit(fputs(usage, stdout) < 0);
    if (!strcmp(word, "--list"))
        list_passes();
    if (!strcmp(word, "--list-quirks")) {
        print_quirks();
        exit(0);
    }
    if (starts_with(word, "--passes="))
        add_steps(value);
    else if (starts_with(word, "--kernel="))
        PUSH(request.kernels, value);
    else if (starts_with(word, "--variable="))
        PUSH(request.variables, value);
    else if (starts_with(word, "--variant="))
        describe_variant(&request.variant, value);
    else if (!strcmp(word, "--facts"))
        request.prints_facts = true;
    else if (starts_with(word, "--image="))
        request.image = value;
    else if (starts_with(word, "--") && strstr(usage, text_of("  %s=", word)) &&
             strcmp(word, "--targets") != 0)
        die("write %s=VALUE, as one word", word);
    else
        PUSH(request.others, word);
}

static void write_image(const unit *u) {
    if (!u->images || !u->images->count)
        die("no pass has emitted an image");
    const kp_image *code = &u->images->items[u->images->count - 1].code;
    stage_output(request.image, (bytes){(char *)code->bytes, code->size});
    commit_outputs();
}

static void print_remark(const void *unused, const loop_remark *said) {
    (void)unused;
    printf("; %s%s: ", said->function, said->place.line ? text_of(", line %u", said->place.line) : "");
    if (said->lanes)
        printf("vectorised: %u lanes%s%s\n", said->lanes, *said->reason ? "; it pays for: " : "",
               said->reason);
    else
        printf("not vectorised: %s\n", said->reason);
}

/* There are some only under --report. */
static void print_notes(const program *p) {
    FOR_EACH(k, p->kernels) {
        const remark_list notes = read_remarks(k);
        FOR_EACH(note, notes)
            printf("; kernel %s: %s\n", k->spec.name, note->text);
    }
}

static _Noreturn void run_request(unit *u) {
    listen_for_loops(print_remark, NULL);
    FOR_EACH(s, request.steps)
        run_step(s, u);
    stop_on_errors();
    print_notes(u->program);
    if (request.prints_facts)
        print_facts(u->program);
    else
        print_unit(u, stdout);
    if (request.image)
        write_image(u);
    exit(0);
}

static void take_over(const step *next, unit *u) {
    if (!strcmp(next->name, request.steps.items->name))
        run_request(u);
}

/* One that names no target is for the family's. */
static LLVMModuleRef read_listing(const char *path, target_family family) {
    const char *text = read_file(path).data;
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext2(ir_context(),
                              LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), path, true), &module,
                              &message))
        die("%s", message);
    if (!*LLVMGetTarget(module))
        LLVMSetTarget(module, family_triple(family));
    if (strncmp(LLVMGetTarget(module), family_triple(family), strlen("spirv")) != 0)
        die("%s is for %s; name such a target with --targets", path, LLVMGetTarget(module));
    if (!*LLVMGetDataLayoutStr(module))
        LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine_for(family, "", "", 0)));
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        die("%s is broken: %s", path, message);
    return module;
}

static _Noreturn void run_on_listings(program *p, const target *t) {
    FOR_EACH(text, request.kernels)
        describe_kernel(p, *text);
    FOR_EACH(text, request.variables)
        describe_variable(p, *text);
    p->is_checked = p->options.adds_checks;
    unit u = {p, t->family, .target = t, .variant = request.variant, .images = &(image_list){0}};
    FOR_EACH(s, p->options.sources)
        PUSH(u.parts, read_listing(s->path, t->family));
    if (u.parts.count == 1)
        u.module = *u.parts.items;
    run_request(&u);
}

int main(int argc, char **argv) {
    PUSH_WORDS(request.others, "--targets=x86-64-v3", "--verify");
    for (int i = 1; i < argc; i++)
        take_option(argv[i]);
    if (request.others.count == 2)
        die("name a FILE.ll or a source; `kport-opt --help` says how");
    program p = {.options = parse_options((char **)request.others.items, WITHOUT_OUTPUT)};
    if (!request.steps.count)
        die("name some passes with --passes=A,B; `kport-opt --list` names them");
    if (p.options.output)
        die("-o is not for kport-opt, which prints the IR");
    const target *t = p.options.targets.items;
    if (p.options.targets.count > 1)
        die("give one target");
    FOR_EACH(s, request.steps)
        if (s->images != NO_IMAGE)
            require_image(s->name, kind_of_image(t->family, p.options.adds_checks));
    obey_warning_flags(&p.options);
    start_work();
    if (ends_with(p.options.sources.items->path, ".ll"))
        run_on_listings(&p, t);
    watch_steps = request.prints_facts ? take_over : NULL;
    read_program(&p);
    p.is_checked = p.options.adds_checks;
    watch_steps = take_over;
    const unit family = lower_family(&p, t->family);
    if (!p.options.has_debug_info && !p.options.reports)
        LLVMStripModuleDebugInfo(family.module);
    build_target(&family, t, &(image_list){0});
    die("kportcc does not run %s for this image; name a pass before it that it does run",
        request.steps.items->name);
}
