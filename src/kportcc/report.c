/* `--report`. Each kernel is built once more, alone, so that all that LLVM says is about it. The families
 * run side by side, so each leaves its lines in a file for each kernel. */
#include "lowering.h"
#include "process.h"

#include <inttypes.h>
#include <llvm-c/Support.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *lines_path(const kernel *k, const char *target_name) {
    return scratch_path(text_of("%.200s-%u.%s", k->spec.name, k->place.line, target_name));
}

void report_line(const program *p, const kernel *k, const char *target_name, const char *text) {
    FILE *file = p->options.reports ? fopen(lines_path(k, target_name), "ae") : NULL;
    if (file && ((fprintf(file, "    %-10s %s\n", target_name, text) < 0) | fclose(file)))
        die("cannot write the report");
}

/* The last remark on each loop is the verdict. */
static bool ends_vectorised(const char *const *remark) {
    for (; remark < remarks.items + remarks.count; remark++)
        if (strstr(*remark, "vectorized loop") || ends_with(*remark, "loop not vectorized") ||
            strstr(*remark, "vectorization is not"))
            return strstr(*remark, "vectorized loop");
    return false;
}

/* A remark is "file:line:column: text". The loops of the entry itself are of no interest. */
static void report_loops(const program *p, const kernel *k, const target *t) {
    words said = {0};
    FOR_EACH(remark, remarks) {
        const char *text = strstr(*remark, ": "), *name = *remark;
        for (const char *c = name; text && c < text; c++)
            name = *c == '/' ? c + 1 : name;
        if (!text ||
            !(strstr(text, "vectorized loop") || strstr(text, "not vectorized: ") ||
              strstr(text, "not beneficial")) ||
            strstr(text, "interleaving") || starts_with(name, "entries-") || starts_with(name, "kportcc-") ||
            *name == '<')
            continue;
        /* LLVM states its doubts about memory even where it then trusts the barrier pass. */
        if (!strstr(text, "vectorized loop") && ends_vectorised(remark))
            continue;
        const char *line = text_of("%.*s", (int)strcspn(name, "\n"), name);
        if (!has_word(said, line))
            report_line(p, k, t->name, line);
        PUSH(said, line);
    }
}

/* The metadata is MessagePack, where a number is one byte, or a tag and one or two. */
static unsigned amd_number(const kp_image *code, const char *key) {
    const unsigned char *at = memmem(code->bytes, code->size, key, strlen(key));
    if (!at)
        return 0;
    at += strlen(key);
    return *at < 0x80 ? *at : *at == 0xcc ? at[1] : at[1] * 256U + at[2];
}

static const char *ptx_registers(const kernel *k, const kp_image *code) {
    const char *log = scratch_path("ptxas.log");
    /* From CUDA 13 on, ptxas has nothing older. */
    const char *card = strverscmp(code->target, "sm_75") < 0 ? "sm_75" : code->target;
    words command = {0};
    PUSH_WORDS(command, "/bin/sh", "-c", "ptxas -v -arch=\"$1\" -e \"$2\" \"$3\" -o /dev/null >\"$0\" 2>&1",
               log, card, entry_symbol(k, KP_ENTRY_SIMPLE),
               write_scratch("report.ptx", (bytes){(char *)code->bytes, code->size}));
    const char *used = run(command) ? strstr(read_file(log).data, "Used ") : NULL;
    return used ? text_of("%ld registers", strtol(used + strlen("Used "), NULL, 10))
                : "registers unknown without ptxas";
}

static const char *registers(const kernel *k, const kp_image *code) {
    if (code->kind == KP_IMAGE_HSACO)
        return text_of("%u vector and %u scalar registers, ", amd_number(code, ".vgpr_count"),
                       amd_number(code, ".sgpr_count"));
    return code->kind == KP_IMAGE_PTX ? text_of("%s, ", ptx_registers(k, code)) : "";
}

static void report_kernel(const program *p, LLVMModuleRef module, const kernel *k, const target *t,
                          image_builder *build) {
    program alone = *p;
    alone.kernels.items = (kernel *)k;
    alone.kernels.count = 1;
    FOR_EACH(other, p->kernels)
        if (other != k)
            drop_kernel(module, other);
    /* On fibers, and in a general entry without barriers, the loops only repeat those of the simple entry. */
    LLVMValueRef fiber = LLVMGetNamedFunction(module, text_of("kp_fiber_%s", k->spec.name));
    if (fiber)
        LLVMReplaceAllUsesWith(fiber, LLVMConstNull(LLVMTypeOf(fiber)));
    if (is_host(t->family) && !threads_meet(k))
        LLVMDeleteFunction(find_entry(module, k, KP_ENTRY_GENERAL));
    image_list images = {0};
    remarks.count = 0;
    build(&alone, module, t, &images);
    if (!images.items) {
        report_line(p, k, t->name, "left out");
        return;
    }
    const kp_blob_entry *simple = &images.items->entries[images.items->entry_count - 1];
    report_line(p, k, t->name,
                text_of("%s%" PRIu64 " bytes of stack, %" PRIu64 " of shared memory",
                        registers(k, &images.items->code), simple->stack_bytes, k->spec.static_shared_bytes));
    if (is_host(t->family))
        report_loops(p, k, t);
}

void report_target(const program *p, LLVMModuleRef module, const target *t, image_builder *build) {
    static bool has_asked;
    static const char *const flags[] = {"kportcc", "-pass-remarks=loop-vectorize",
                                        "-pass-remarks-missed=loop-vectorize",
                                        "-pass-remarks-analysis=loop-vectorize"};
    if (!has_asked)
        LLVMParseCommandLineOptions(COUNT(flags), flags, NULL);
    has_asked = true;
    FOR_EACH(k, p->kernels)
        report_kernel(p, LLVMCloneModule(module), k, t, build);
}

static void print_lines(const kernel *k, const char *target_name) {
    if (!access(lines_path(k, target_name), R_OK))
        fputs(read_file(lines_path(k, target_name)).data, stdout);
}

void print_report(const program *p) {
    FOR_EACH(k, p->kernels) {
        printf("%s:%u: kernel %s\n", k->place.file, k->place.line, k->spec.name);
        print_lines(k, "barriers");
        FOR_EACH(t, p->options.targets)
            print_lines(k, t->name);
    }
}
