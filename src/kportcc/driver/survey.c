/* For `--report`, each kernel is built once more, alone, so that all that LLVM says is about it. */
#include "amd_registers.h"
#include "driver.h"
#include "kportcc/base/process.h"
#include "kportcc/base/remarks.h"
#include "kportcc/cpu/cpu.h"
#include "kportcc/ir/loop_remarks.h"

#include <stdlib.h>
#include <string.h>

typedef struct survey {
    const kernel *kernel;
    const target *target;
} survey;

static void note_loop(const void *context, const loop_remark *said) {
    const survey *s = context;
    remark r = {
        .kind = REMARK_LOOP, .family = s->target->family, .line = said->place.line, .lanes = said->lanes};
    snprintf(r.target, sizeof r.target, "%s", s->target->name);
    snprintf(r.file, sizeof r.file, "%s", basename(said->place.file));
    snprintf(r.text, sizeof r.text, "%s", said->reason);
    /* The loops of the entry itself are of no interest. */
    if (r.line && !starts_with(r.file, "entries-") && !starts_with(r.file, "kportcc-"))
        add_remark(s->kernel, &r);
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
    return code->kind == KP_IMAGE_HSACO
               ? amd_registers(code->bytes, code->size, entry_symbol(k, KP_ENTRY_SIMPLE))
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
    const survey s = {k, t};
    listen_for_loops(note_loop, &s);
    build_target(&(unit){&alone, t->family, .module = module}, t, &images);
    listen_for_loops(NULL, NULL);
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
}

void survey_target(const unit *family, const target *t) {
    FOR_EACH(k, family->program->kernels)
        survey_kernel(family, k, t);
}
