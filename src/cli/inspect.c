/* `kport inspect` and `kport extract`. */
#include "commands.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static const char *joined(const char *list, const char *item) {
    return text_of("%s%s%s", list, *list ? ", " : "", item);
}

const char *signature_text(const kp_blob_kernel *kernel) {
    const char *list = "";
    for (const kp_field *p = kernel->params; p < kernel->params + kernel->arg_count; p++)
        list = joined(list, text_of("%s%s%s", p->spelling,
                                    ends_with(p->spelling, "*") || !*p->name ? "" : " ", p->name));
    return text_of("%s(%s)", kernel->name, list);
}

const char *feature_names(uint32_t features) {
    static const char *const names[] = {"doubles", "64-bit atomics", "warps", "managed memory",
                                        "cooperative launches"};
    const char *list = "";
    for (size_t i = 0; i < COUNT(names); i++)
        if (features >> i & 1)
            list = joined(list, names[i]);
    return *list ? list : "none";
}

const char *size_names(uint32_t sizes) {
    const char *list = "";
    for (uint32_t size = 1; size <= 64; size *= 2)
        if (sizes & size)
            list = joined(list, text_of("%u", size));
    return list;
}

static void print_kernel(const kp_blob_kernel *k) {
    static const char *const schedules[] = {"default", "static", "dynamic", "guided", "auto", "runtime"};
    printf("kernel %s\n    rank %u; %u bytes of arguments; %" PRIu64 " of static shared memory; needs: %s\n",
           signature_text(k), k->rank, k->arg_bytes, k->static_shared_bytes, feature_names(k->uses));
    for (uint32_t i = 0; i < k->arg_count; i++)
        printf("    argument %s: offset %u, size %u\n", k->params[i].name, k->args[i].offset,
               k->args[i].size);
    if (*k->place)
        printf("    defined at %s\n", k->place);
    if (k->max_block)
        printf("    at most %" PRIu64 " elements in a block\n", k->max_block);
    if (k->warp_sizes)
        printf("    warp sizes %s\n", size_names(k->warp_sizes));
    if (k->schedule.kind && k->schedule.kind < COUNT(schedules))
        printf("    schedule %s, chunk %d\n", schedules[k->schedule.kind], k->schedule.chunk);
}

static void print_image(const kp_blob *blob, const kp_blob_image *image) {
    const char *kind = kp_image_kind_name(image->code.kind);
    printf("image %s %s: %zu bytes, %u entries", kind ? kind : text_of("unknown-kind-%u", image->code.kind),
           image->code.target, image->code.size, image->entry_count);
    if (image->warp_size)
        printf("; warp size %u", image->warp_size);
    if (image->tables)
        printf("; %" PRIu64 " bytes of tables", blob->tables[image->tables - 1].size);
    if (image->features)
        printf("; needs: %s", feature_names(image->features));
    puts(image->flags & KP_IMAGE_PACKED ? "; packed" : "");
}

int run_inspect(words arguments) {
    const bool wants_json = has_word(arguments, "--json");
    if (arguments.count != 1U + wants_json)
        die("inspect takes one file, and --json if you like");
    kp_blob blob = read_blob(arguments.items[!strcmp(arguments.items[0], "--json")]);
    if (wants_json)
        return describe_in_json(&blob);
    printf("format version %d\n", KP_BLOB_VERSION);
    for (uint32_t i = 0; i < blob.kernel_count; i++)
        print_kernel(&blob.kernels[i]);
    for (const kp_blob_variable *v = blob.variables; v < blob.variables + blob.variable_count; v++)
        printf("%s %s: %" PRIu64 " bytes\n", v->flags & KP_VARIABLE_CONSTANT ? "constant" : "global", v->name,
               v->size);
    for (uint32_t i = 0; i < blob.image_count; i++)
        print_image(&blob, &blob.images[i]);
    if (blob.unknown_records)
        printf("%u records of a later kport\n", blob.unknown_records);
    return 0;
}

/* A target's name comes from the file, so it must not be able to leave the folder. */
static const char *file_name(const kp_blob_image *image, words taken) {
    static const char *const endings[] = {[KP_IMAGE_HOST] = "so",           [KP_IMAGE_PTX] = "ptx",
                                          [KP_IMAGE_CUBIN] = "cubin",       [KP_IMAGE_HSACO] = "hsaco",
                                          [KP_IMAGE_SPIRV] = "spv",         [KP_IMAGE_CHECKED] = "checked.so",
                                          [KP_IMAGE_GUARDED] = "checked.so"};
    const char *ending = kp_image_kind_name(image->code.kind) ? endings[image->code.kind] : "bin";
    char *stem = text_of("%.100s", *image->code.target ? image->code.target : "image");
    for (char *c = stem; *c; c++)
        if (!is_identifier(text_of("_%c", *c)) && !strchr("+-", *c))
            *c = '_';
    const char *name = text_of("%s.%s", stem, ending);
    for (int number = 2; has_word(taken, name); number++)
        name = text_of("%s.%d.%s", stem, number, ending);
    return name;
}

int run_extract(words arguments) {
    kp_blob blob = read_blob(arguments.items[0]);
    const char *folder = arguments.items[1];
    if (mkdir(folder, 0777) && errno != EEXIST)
        die("cannot make the folder %s: %s", folder, strerror(errno));
    words names = {0};
    for (const kp_blob_image *image = blob.images; image < blob.images + blob.image_count; image++) {
        const char *name = file_name(image, names);
        PUSH(names, name);
        stage_output(text_of("%s/%s", folder, name), (bytes){(char *)image->code.bytes, image->code.size});
    }
    commit_outputs();
    FOR_EACH(name, names)
        printf("%s/%s\n", folder, *name);
    return 0;
}
