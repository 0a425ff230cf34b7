/* `kport pack`. docs/blob.md has the calling conventions. */
#include "commands.h"

#include <string.h>

static const char usage[] =
    "usage: kport pack -o OUT.kpb [--into IN.kpb] --kernel SIGNATURE [--symbol NAME] [--target T] BINARY...\n"
    "\n"
    "Wraps PTX, cubins, HSACO, SPIR-V or host shared objects that other compilers made.\n"
    "  --into IN.kpb       start from this blob, which may also be the output\n"
    "  --kernel SIGNATURE  the kernel in the binaries that follow, such as 'scale(long n, float *x)'; a\n"
    "                      struct is bytes[SIZE:ALIGNMENT]. For a kernel that IN.kpb has, its name will do\n"
    "  --symbol NAME       its name in the next binary, if that differs\n"
    "  --target T          the next binary's target, if it needs more than its bytes say (x86-64-v3)\n";

typedef struct packer {
    LIST(kp_blob_kernel) kernels;
    LIST(kp_blob_image) images;
    kp_blob base;
    const char *output, *symbol, *target;
    size_t kernel; /* counts from 1 */
    bool has_packed;
} packer;

static void start_from(packer *p, const char *path) {
    if (p->kernels.count)
        die("give --into once, before --kernel");
    p->base = read_blob(path);
    if (p->base.unknown_records)
        die("%s has records of a later kport, which packing would lose; upgrade kport", path);
    for (uint32_t i = 0; i < p->base.kernel_count; i++)
        PUSH(p->kernels, p->base.kernels[i]);
    for (uint32_t i = 0; i < p->base.image_count; i++)
        PUSH(p->images, p->base.images[i]);
}

static void choose_kernel(packer *p, const char *text) {
    bool is_name = is_identifier(text);
    kp_blob_kernel declared = is_name ? (kp_blob_kernel){.name = text} : parse_signature(text);
    FOR_EACH(known, p->kernels) {
        if (strcmp(known->name, declared.name) != 0)
            continue;
        if (!is_name && (known->arg_count != declared.arg_count ||
                         memcmp(known->args, declared.args, known->arg_count * sizeof *known->args) != 0))
            die("the blob has %s, whose arguments lie differently from those of %s", signature_text(known),
                text);
        p->kernel = (size_t)(known - p->kernels.items) + 1;
        return;
    }
    if (is_name)
        die("there is no kernel '%s' yet; give its whole signature, as in '%s(long n, float *x)'", text,
            text);
    PUSH(p->kernels, declared);
    p->kernel = p->kernels.count;
}

static bool is_replaced(const kp_blob_image *old, const kp_blob_image *added) {
    return old->flags & KP_IMAGE_PACKED && old->entry_count == 1 &&
           old->entries->kernel == added->entries->kernel && old->code.kind == added->code.kind &&
           !strcmp(old->code.target, added->code.target);
}

static void add_binary(packer *p, const char *path) {
    if (!p->kernel)
        die("say with --kernel what %s holds, before its name", path);
    kp_blob_image image = {.code = identify_binary(path),
                           .flags = KP_IMAGE_PACKED,
                           .entry_count = 1,
                           .entries = allocate(1, sizeof *image.entries)};
    const char *symbol = p->symbol ? p->symbol : p->kernels.items[p->kernel - 1].name;
    if (p->target)
        image.code.target = p->target;
    if (!image.code.target)
        die("%s does not name its target; give it with --target", path);
    if (!*symbol || !has_symbol(image.code, symbol))
        die("%s has no symbol '%s'; declare the kernel extern \"C\", or give its name with --symbol", path,
            symbol);
    *image.entries =
        (kp_blob_entry){.kernel = (uint32_t)p->kernel - 1,
                        .kind = image.code.kind == KP_IMAGE_HOST ? KP_ENTRY_GENERAL : KP_ENTRY_PLAIN,
                        .symbol = symbol};
    p->symbol = p->target = NULL;
    p->has_packed = true;
    FOR_EACH(old, p->images)
        if (is_replaced(old, &image)) {
            *old = image;
            return;
        }
    PUSH(p->images, image);
}

static void take_option(packer *p, const char *name, const char *value) {
    if (!value)
        die("%s needs a value; see `kport pack --help`", name);
    if (!strcmp(name, "-o"))
        p->output = value;
    else if (!strcmp(name, "--into"))
        start_from(p, value);
    else if (!strcmp(name, "--kernel"))
        choose_kernel(p, value);
    else if (!strcmp(name, "--symbol"))
        p->symbol = value;
    else if (!strcmp(name, "--target"))
        p->target = value;
    else
        die("unknown option '%s'; see `kport pack --help`", name);
}

int run_pack(words arguments) {
    if (has_word(arguments, "--help"))
        return fputs(usage, stdout) < 0;
    packer p = {0};
    FOR_EACH(word, arguments) {
        if (**word == '-') {
            take_option(&p, word[0], word[1]);
            word++;
        } else {
            add_binary(&p, *word);
        }
    }
    if (!p.output || !ends_with(p.output, ".kpb") || !p.has_packed || p.symbol || p.target)
        die("pack needs `-o OUT.kpb`, a --kernel, and a binary after its options; see `kport pack --help`");
    kp_blob blob = {.kernel_count = (uint32_t)p.kernels.count,
                    .variable_count = p.base.variable_count,
                    .image_count = (uint32_t)p.images.count,
                    .kernels = p.kernels.items,
                    .variables = p.base.variables,
                    .images = p.images.items,
                    .tables_count = p.base.tables_count,
                    .tables = p.base.tables,
                    .type_count = p.base.type_count,
                    .types = p.base.types};
    stage_output(p.output, write_blob(blob));
    commit_outputs();
    return 0;
}
