/* Host images: shared objects that need only glibc, of any version. */
#include "cpu.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/codegen.h"
#include "lanes/lanes.h"
#include "quirks/quirks.h"

#include <string.h>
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

void optimise_for_cpu(unit *u) {
    /* LLVM would take several vectors a step in any small loop. Its loads then leave the order of their
     * addresses, which costs a tenth of the memory bandwidth. Sums still get several, to hide their latency.
     */
    set_llvm_option("-small-loop-cost=0");
    optimise(u->module, u->machine, u->program->options.level,
             u->program->options.vectors != VECTORS_NEVER ? hoist_for_llvm : NULL);
}

int x86_level(const target *t) {
    const char *suffix = strstr(t->name, "-v");
    return suffix ? suffix[2] - '0' : 1;
}

void aim_at_cpu(unit *u) {
    const target *t = u->target;
    int level = x86_level(t);
    retarget(u, t->family == FAMILY_X86 ? t->name : "generic", "", u->program->options.level);
    /* The loop that probes a large frame overwrites r11, which may be in use if the frame is set up late. */
    set_llvm_option("-enable-shrink-wrap=false");
    FOR_FUNCTIONS(f, u->module) {
        /* A large frame must not jump over a stack's guard. */
        set_attribute(f, "probe-stack", "inline-asm");
        set_attribute(f, "min-legal-vector-width", NULL);
        /* Else vectors are spilled to a stack that is aligned by chance, which can cost a third of the time.
         */
        if (level >= 3 && !LLVMIsDeclaration(f))
            set_number(f, "alignstack", 64);
        /* A row of threads is too short to be worth a call. */
        if (has_role(f, ROLE_SPLIT_BLOCK)) {
            set_attribute(f, "no-builtin-memcpy", "");
            set_attribute(f, "no-builtin-memmove", "");
            set_attribute(f, "no-builtin-memset", "");
        }
        if (level == 4)
            set_attribute(f, "prefer-vector-width", "512");
        if (t->family == FAMILY_X86)
            set_attribute(f, "tune-cpu", level == 1 ? "generic" : t->name);
    }
}

void emit_shared_object(unit *u) {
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
        image = describe_image(u, KP_IMAGE_HOST);
    add_image(u, image, link_shared(u->target->name, object, flags));
}
