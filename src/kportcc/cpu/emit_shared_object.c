/* Makes a host image: a shared object that needs only glibc, of any version.
 * Expects: a machine, and no call of an operation that a pass should have taken out.
 * Leaves: the image in the unit's list. */
#include "cpu.h"
#include "kportcc/base/expect.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/codegen.h"

#include <stdlib.h>
#include <unistd.h>

/* An empty library of that name. Linking to it makes the image load the real one, and pins no version. */
static const char *stand_in(const unit *u, const char *soname) {
    const char *name = text_of("%d-%s", u->family, soname), *path = scratch_path(text_of("%s.so", name));
    if (access(path, F_OK)) {
        LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("kport", ir_context());
        LLVMSetTarget(empty, family_triple(u->family));
        words flags = {0};
        PUSH_WORDS(flags, "-soname", soname);
        link_shared(name, emit(empty, u->machine, LLVMObjectFile), flags);
    }
    return path;
}

static bool calls_any(LLVMModuleRef module, const char *start) {
    FOR_FUNCTIONS(f, module)
        for (LLVMUseRef use = LLVMGetFirstUse(f); use && starts_with(name_of(f), start);
             use = LLVMGetNextUse(use))
            if (LLVMIsACallInst(LLVMGetUser(use)))
                return true;
    return false;
}

static kp_blob_image with_advice(const unit *u, kp_blob_image image) {
    LIST(kp_blob_entry) all = {0};
    for (const kp_blob_entry *e = image.entries; e < image.entries + image.entry_count; e++) {
        LLVMAttributeRef advice =
            LLVMGetStringAttributeAtIndex(LLVMGetNamedFunction(u->module, e->symbol), WHOLE_FUNCTION,
                                          DIVISION_ADVICE, sizeof DIVISION_ADVICE - 1);
        if (advice)
            PUSH(all, (kp_blob_entry){
                          e->kernel,
                          (uint32_t)strtoul(LLVMGetStringAttributeValue(advice, &(unsigned){0}), NULL, 10), 0,
                          e->symbol});
        PUSH(all, *e);
    }
    image.entries = all.items;
    image.entry_count = (uint32_t)all.count;
    return image;
}

void emit_shared_object(unit *u) {
    EXPECT(u->machine);
    FOR_FUNCTIONS(f, u->module)
        EXPECT(!LLVMIsDeclaration(f) || !LLVMGetFirstUse(f) || operation_of(f) == OP_NONE);
    kp_blob_image image = describe_image(u, u->program->is_checked ? KP_IMAGE_GUARDED : KP_IMAGE_HOST);
    words flags = {0};
    PUSH_WORDS(flags, "--eh-frame-hdr", "--build-id", "-z", "now", "-z", "noexecstack",
               stand_in(u, "libm.so.6"));
    if (calls_any(u->module, "_ZGV"))
        PUSH(flags, stand_in(u, "libmvec.so.1"));
    const bytes object = emit(u->module, u->machine, LLVMObjectFile);
    /* Spilled vectors can take far more than the variables. A checked image's figure is held to a GPU's
     * limit. */
    if (!u->program->is_checked)
        image = with_advice(u, describe_image(u, KP_IMAGE_HOST));
    add_image(u, image, link_shared(u->target->name, object, flags));
}
