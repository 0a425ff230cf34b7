/* For `--report`, each kernel is built once more, alone, so that all that LLVM says is about it. */
#include "driver.h"
#include "kportcc/base/process.h"
#include "kportcc/base/remarks.h"
#include "kportcc/cpu/lanes/lanes.h"

#include <stdlib.h>
#include <string.h>

/* LLVM says "file:line:column: text". The loops of the entry itself are of no interest. */
static void note_loop(const kernel *k, const target *t, const char *said) {
    static const char vectorised[] = ": vectorized loop (vectorization width: ",
                      scalar[] = ": loop not vectorized: ";
    const char *end = strstr(said, vectorised) ? strstr(said, vectorised)
                      : strstr(said, scalar)
                          ? strstr(said, scalar)
                          : strstr(said, ": the cost-model indicates that vectorization is not");
    if (!end)
        return;
    char *where = text_of("%.*s", (int)(end - said), said);
    *strrchr(where, ':') = '\0';
    char *line = strrchr(where, ':');
    *line++ = '\0';
    remark r = {.kind = REMARK_LOOP, .family = t->family, .line = (unsigned)strtoul(line, NULL, 10)};
    const char *reason = starts_with(end, scalar) ? end + strlen(scalar) : end;
    if (starts_with(end, vectorised))
        r.lanes = (unsigned)strtoul(end + strlen(vectorised), NULL, 10);
    snprintf(r.target, sizeof r.target, "%s", t->name);
    snprintf(r.file, sizeof r.file, "%s", basename(where));
    snprintf(r.text, sizeof r.text, "%.*s", (int)strcspn(reason, ".\n"), reason);
    if (r.line && !starts_with(r.file, "entries-") && !starts_with(r.file, "kportcc-") &&
        !strstr(reason, "explicitly disabled"))
        add_remark(k, &r);
}

/* The metadata is MessagePack, where a number is one byte, or a tag and one or two. */
static unsigned amd_number(const kp_image *code, const char *key) {
    const unsigned char *at = memmem(code->bytes, code->size, key, strlen(key));
    if (!at)
        return 0;
    at += strlen(key);
    return *at < 0x80 ? *at : *at == 0xcc ? at[1] : at[1] * 256U + at[2];
}

/* 0 without ptxas. */
static unsigned ptx_registers(const kernel *k, const kp_image *code) {
    /* From CUDA 13 on, ptxas has nothing older. */
    const char *card = strverscmp(code->target, "sm_75") < 0 ? "sm_75" : code->target;
    words command = {0};
    PUSH_WORDS(command, "ptxas", "-v", text_of("-arch=%s", card), "-e", entry_symbol(k, KP_ENTRY_SIMPLE),
               write_scratch("report.ptx", (bytes){(char *)code->bytes, code->size}), "-o", "/dev/null");
    const char *used = strstr(output_of(command), "Used ");
    return used ? (unsigned)strtoul(used + strlen("Used "), NULL, 10) : 0;
}

static unsigned registers(const kernel *k, const kp_image *code) {
    return code->kind == KP_IMAGE_HSACO ? amd_number(code, ".vgpr_count")
           : code->kind == KP_IMAGE_PTX ? ptx_registers(k, code)
                                        : 0;
}

static void survey_kernel(const unit *family, const kernel *k, const target *t) {
    const program *p = family->program;
    LLVMModuleRef module = LLVMCloneModule(family->module);
    program alone = *p;
    alone.kernels.items = (kernel *)k;
    alone.kernels.count = 1;
    /* On fibers the loops only repeat those of the simple entry. */
    FOR_EACH(other, p->kernels) {
        drop_fiber(module, other);
        if (other != k)
            drop_kernel(module, other);
    }
    /* A kernel that goes by elements is launched that way. */
    if (is_host(t->family) && !threads_meet(k) && has_element_loops(find_entry(module, k, KP_ENTRY_SIMPLE)))
        LLVMDeleteFunction(find_entry(module, k, KP_ENTRY_GENERAL));
    run_passes(&(unit){.module = module}, "globaldce");
    image_list images = {0};
    llvm_remarks.count = 0;
    build_target(&(unit){&alone, t->family, .module = module}, t, &images);
    LLVMDisposeModule(module);
    if (!images.items) {
        add_note(p, k, t->family, REMARK_ADVICE, text_of("left out for %s", family_name(t->family)));
        return;
    }
    const kp_blob_entry *simple = &images.items->entries[images.items->entry_count - 1];
    add_remark(k, &(remark){.kind = REMARK_NEEDS,
                            .family = t->family,
                            .registers = registers(k, &images.items->code),
                            .stack_bytes = simple->stack_bytes});
    FOR_EACH(said, llvm_remarks)
        note_loop(k, t, *said);
}

void survey_target(const unit *family, const target *t) {
    set_llvm_option("-pass-remarks=loop-vectorize");
    set_llvm_option("-pass-remarks-missed=loop-vectorize");
    set_llvm_option("-pass-remarks-analysis=loop-vectorize");
    FOR_EACH(k, family->program->kernels)
        survey_kernel(family, k, t);
}
