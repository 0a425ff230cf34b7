/* `kport inspect --json`. docs/blob.md has the keys. */
#include "commands.h"
#include "json.h"

#include <inttypes.h>

static const char *quoted(const char *text) {
    char *json = allocate(KP_JSON_BYTES(strlen(text)), 1);
    kp_put_json(json, text);
    return json;
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* A struct's fields stand once, under its number, so that the text grows as the blob does. */
static void print_type(const kp_blob *blob, const kp_type_info *type) {
    size_t depth = 0;
    for (; type; type = type->target, depth++) {
        printf("%s{\"kind\": \"%s\", \"size\": %" PRIu64 ", \"alignment\": %" PRIu64,
               depth ? ", \"target\": " : "", kp_value_kind_name(type->kind), type->size, type->alignment);
        if (type->kind == KP_VALUE_POINTER)
            printf(", \"points_to_const\": %s", truth(type->points_to_const));
        if (kp_has_fields(type))
            printf(", \"struct\": \"%u\"", kp_type_number(blob, type));
    }
    while (depth--)
        putchar('}');
}

static void print_fields(const kp_blob *blob, const kp_field *fields, size_t count) {
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        const kp_field *f = &fields[i];
        printf("%s\n      {\"name\": %s, \"spelling\": %s, \"offset\": %" PRIu64 ", \"size\": %" PRIu64,
               i ? "," : "", quoted(f->name), quoted(f->spelling), f->offset, f->size);
        if (f->bit_count)
            printf(", \"first_bit\": %u, \"bit_count\": %u", f->first_bit, f->bit_count);
        printf(", \"type\": ");
        print_type(blob, f->type);
        putchar('}');
    }
    putchar(']');
}

int describe_in_json(const kp_blob *blob) {
    printf("{\n  \"format_version\": %d,\n  \"kernels\": [", KP_BLOB_VERSION);
    for (const kp_blob_kernel *k = blob->kernels; k < blob->kernels + blob->kernel_count; k++) {
        printf("%s\n    {\"name\": %s, \"source\": %s, \"rank\": %u, \"params\": ",
               k == blob->kernels ? "" : ",", quoted(k->name), quoted(k->place), k->rank);
        print_fields(blob, k->params, k->arg_count);
        putchar('}');
    }
    printf("],\n  \"variables\": [");
    for (const kp_blob_variable *v = blob->variables; v < blob->variables + blob->variable_count; v++) {
        printf("%s\n    {\"name\": %s, \"size\": %" PRIu64 ", \"is_constant\": %s, \"type\": ",
               v == blob->variables ? "" : ",", quoted(v->name), v->size,
               truth(v->flags & KP_VARIABLE_CONSTANT));
        print_type(blob, v->type);
        putchar('}');
    }
    printf("],\n  \"structs\": {");
    for (uint32_t i = 0, printed = 0; i < blob->type_count; i++) {
        if (!kp_has_fields(&blob->types[i]))
            continue;
        printf("%s\n    \"%u\": {\"name\": %s, \"fields\": ", printed++ ? "," : "", i + 1,
               quoted(blob->types[i].name));
        print_fields(blob, blob->types[i].fields, blob->types[i].field_count);
        putchar('}');
    }
    printf("},\n  \"images\": [");
    for (const kp_blob_image *image = blob->images; image < blob->images + blob->image_count; image++) {
        const char *kind = kp_image_kind_name(image->code.kind);
        printf("%s\n    {\"kind\": \"%s\", \"target\": %s, \"size\": %zu}", image == blob->images ? "" : ",",
               kind ? kind : "unknown", quoted(image->code.target), image->code.size);
    }
    puts("]\n}");
    return 0;
}
