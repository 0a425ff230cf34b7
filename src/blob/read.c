#include "blob.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "kport needs a little-endian host");

/* The first failure sticks and later reads give zeros, so that parsers need not test each field. */
typedef struct reader {
    const unsigned char *at, *end;
    kp_status status;
    char *error;
} reader;

__attribute__((format(printf, 3, 4))) static void refuse(reader *r, kp_status status, const char *format,
                                                         ...) {
    if (r->status)
        return;
    r->status = status;
    va_list args;
    va_start(args, format);
    vsnprintf(r->error, KP_BLOB_ERROR_BYTES, format, args);
    va_end(args);
}

static void require(reader *r, bool holds, const char *what) {
    if (!holds)
        refuse(r, KP_ERR_BAD_BLOB, "the blob is malformed (%s); build it again with kportcc", what);
}

static void limit(reader *r, uint64_t value, uint64_t most, const char *what) {
    if (value > most)
        refuse(r, KP_ERR_LIMIT, "the blob has %" PRIu64 " %s, and the limit is %" PRIu64, value, what, most);
}

static const unsigned char *take(reader *r, uint64_t bytes) {
    require(r, bytes <= (uint64_t)(r->end - r->at), "a field runs past its record");
    if (r->status)
        return NULL;
    r->at += bytes;
    return r->at - bytes;
}

static uint64_t take_number(reader *r, size_t bytes) {
    uint64_t value = 0;
    const unsigned char *at = take(r, bytes);
    if (at)
        memcpy(&value, at, bytes);
    return value;
}

static uint32_t take_u32(reader *r) {
    return (uint32_t)take_number(r, 4);
}

static uint64_t take_u64(reader *r) {
    return take_number(r, 8);
}

static const char *take_string(reader *r) {
    uint32_t length = take_u32(r);
    limit(r, length, KP_BLOB_MAX_NAME, "bytes in one name");
    const char *text = (const char *)take(r, (uint64_t)length + 1);
    require(r, text && strnlen(text, length + 1) == length, "a string has no end");
    return r->status ? "" : text;
}

static void *new_array(reader *r, size_t count, size_t size) {
    void *array = r->status ? NULL : calloc(count ? count : 1, size);
    if (!array)
        refuse(r, KP_ERR_NOMEM, "out of memory while reading the blob");
    return array;
}

/* Number 0, which a record that ends before it has too, leaves the type to its spelling. */
static const kp_type_info *take_type(reader *r, const kp_blob *blob, const kp_type_info *otherwise) {
    uint32_t number = blob->type_count && r->at < r->end ? take_u32(r) : 0;
    require(r, number <= blob->type_count, "a type's number is out of range");
    return number && !r->status ? &blob->types[number - 1] : otherwise;
}

static bool is_read_before(const kp_blob *blob, const kp_type_info *part, const kp_type_info *whole) {
    return kp_type_number(blob, part) < kp_type_number(blob, whole);
}

static void read_field(reader *r, const kp_blob *blob, const kp_type_info *whole, kp_field *field) {
    field->name = take_string(r);
    field->spelling = take_string(r);
    field->offset = take_u64(r);
    field->size = take_u64(r);
    field->first_bit = take_u32(r);
    field->bit_count = take_u32(r);
    field->type = take_type(r, blob, kp_unknown_type());
    require(r,
            is_read_before(blob, field->type, whole) && field->offset <= whole->size &&
                field->first_bit < 8 && field->bit_count <= 64 &&
                (field->bit_count ? (field->first_bit + field->bit_count + 7) / 8 : field->size) <=
                    whole->size - field->offset &&
                (!field->type->size || field->type->size == field->size),
            "a field does not lie within its type");
}

/* What a type holds comes before it. Only a pointer may look ahead, and only to a type with fields, so every
 * way round passes one of those. */
static void read_type(reader *r, const kp_blob *blob, kp_type_info *type) {
    uint32_t kind = take_u32(r);
    type->kind = kind <= KP_VALUE_UNION ? (kp_value_kind)kind : KP_VALUE_OPAQUE;
    type->points_to_const = take_u32(r) & 1;
    type->name = take_string(r);
    type->size = take_u64(r);
    type->alignment = take_u64(r);
    const kp_type_info *target = take_type(r, blob, kp_unknown_type());
    type->target = kind == KP_VALUE_POINTER || kind == KP_VALUE_ARRAY ? target : NULL;
    uint32_t count = take_u32(r);
    require(r, count <= (size_t)(r->end - r->at) / 32, "a type has too many fields");
    require(r, type->alignment && !(type->alignment & (type->alignment - 1)), "a type has a wrong alignment");
    require(r, kind != KP_VALUE_POINTER || type->size == 8, "a pointer has a wrong size");
    require(r,
            kind != KP_VALUE_ARRAY ||
                (is_read_before(blob, target, type) && target->size && type->size % target->size == 0),
            "an array has a wrong size");
    kp_field *fields = kp_has_fields(type) ? new_array(r, count, sizeof *fields) : NULL;
    type->fields = fields;
    for (; fields && !r->status && type->field_count < count; type->field_count++)
        read_field(r, blob, type, &fields[type->field_count]);
}

/* Once all the types are read. */
static void check_types(reader *r, const kp_blob *blob) {
    for (const kp_type_info *type = blob->types; !r->status && type < blob->types + blob->type_count; type++)
        require(r, !type->target || kp_has_fields(type->target) || is_read_before(blob, type->target, type),
                "a pointer leads to itself");
    for (const kp_blob_kernel *k = blob->kernels; !r->status && k < blob->kernels + blob->kernel_count; k++)
        for (const kp_field *p = k->params; p < k->params + k->arg_count; p++)
            require(r, !p->type->size || p->type->size == p->size, "an argument's type has another size");
}

static void read_pointers(reader *r, kp_blob_kernel *kernel) {
    kernel->pointer_count = take_u32(r);
    limit(r, kernel->pointer_count, KP_MAX_ARG_BYTES / sizeof(void *), "pointers in one kernel's arguments");
    kernel->pointers = new_array(r, kernel->pointer_count, sizeof *kernel->pointers);
    for (uint32_t i = 0; !r->status && i < kernel->pointer_count; i++) {
        kernel->pointers[i].offset = take_u32(r);
        kernel->pointers[i].name = take_string(r);
        require(r, kernel->pointers[i].offset + sizeof(void *) <= kernel->arg_bytes,
                "a pointer lies outside the arguments");
    }
}

static void read_kernel(reader *r, const kp_blob *blob, kp_blob_kernel *kernel) {
    kernel->name = take_string(r);
    kernel->rank = take_u32(r);
    kernel->uses = take_u32(r);
    kernel->warp_sizes = take_u32(r);
    uint32_t schedule = take_u32(r), chunk = take_u32(r);
    kernel->max_block = take_u64(r);
    kernel->static_shared_bytes = take_u64(r);
    kernel->arg_count = take_u32(r);
    require(r, kernel->rank >= 1 && kernel->rank <= 3, "a kernel's rank is not 1, 2 or 3");
    require(r,
            schedule <= KP_SCHEDULE_RUNTIME && chunk <= INT32_MAX && kernel->warp_sizes < 128 &&
                kernel->max_block <= INT64_MAX && kernel->static_shared_bytes <= INT64_MAX,
            "a kernel's mark is out of range");
    limit(r, kernel->arg_count, KP_MAX_ARG_BYTES, "arguments for one kernel");
    kernel->schedule = (kp_schedule){(kp_schedule_kind)schedule, (int32_t)chunk};
    kernel->args = new_array(r, (size_t)kernel->arg_count + 1, sizeof *kernel->args);
    kernel->params = new_array(r, kernel->arg_count, sizeof *kernel->params);
    for (uint32_t i = 0; !r->status && i < kernel->arg_count; i++) {
        kp_arg *arg = &kernel->args[i];
        arg->kind = take_u32(r);
        arg->offset = take_u32(r);
        arg->size = take_u32(r);
        kernel->params[i].name = take_string(r);
        kernel->params[i].spelling = take_string(r);
        kernel->params[i].offset = arg->offset;
        kernel->params[i].size = arg->size;
        require(r, arg->kind == KP_ARG_POINTER ? arg->size == 8 : arg->kind == KP_ARG_VALUE && arg->size > 0,
                "an argument has a wrong kind or size");
        require(r, arg->offset >= kernel->arg_bytes, "arguments overlap");
        limit(r, (uint64_t)arg->offset + arg->size, KP_MAX_ARG_BYTES, "bytes of arguments for one kernel");
        kernel->arg_bytes = arg->offset + arg->size;
    }
    if (!r->status)
        kernel->args[kernel->arg_count] =
            (kp_arg){KP_ARG_VALUE, (uint32_t)kp_align_up(kernel->arg_bytes, _Alignof(kp_gpu_sizes)),
                     sizeof(kp_gpu_sizes)};
    kernel->place = take_string(r);
    read_pointers(r, kernel);
    for (uint32_t i = 0; !r->status && i < kernel->arg_count; i++) {
        kp_field *param = &kernel->params[i];
        param->type = take_type(
            r, blob, kp_spelled_type(param->spelling, kernel->args[i].kind == KP_ARG_POINTER, param->size));
    }
    for (uint32_t i = 0; !r->status && blob->type_count && r->at < r->end && i < kernel->pointer_count; i++)
        kernel->pointers[i].flags = take_u32(r);
}

static void read_variable(reader *r, const kp_blob *blob, kp_blob_variable *variable) {
    variable->name = take_string(r);
    variable->flags = take_u32(r);
    variable->offset = take_u64(r);
    variable->size = take_u64(r);
    variable->initial_size = take_u64(r);
    variable->initial = take(r, variable->initial_size);
    variable->type = take_type(r, blob, kp_unknown_type());
    require(r, variable->initial_size <= variable->size && variable->size <= UINT64_MAX - variable->offset,
            "a variable has a wrong size");
    limit(r, variable->offset + variable->size, KP_BLOB_MAX_VARIABLE_BYTES, "bytes of device variables");
}

static const void *word_in(const void *bytes, uint64_t offset, uint64_t size, uint64_t at) {
    return at >= offset && size >= 8 && at - offset <= size - 8 ? (const char *)bytes + (at - offset) : NULL;
}

const void *kp_blob_address_bytes(const kp_blob *blob, const kp_blob_tables *tables, uint64_t at) {
    const void *found = word_in(tables->bytes, tables->offset, tables->size, at);
    for (uint32_t i = 0; !found && i < blob->variable_count; i++)
        found = word_in(blob->variables[i].initial, blob->variables[i].offset,
                        blob->variables[i].initial_size, at);
    return found;
}

/* The variables come before it. */
static void read_tables(reader *r, const kp_blob *blob, kp_blob_tables *tables) {
    tables->offset = take_u64(r);
    tables->size = take_u64(r);
    tables->bytes = take(r, tables->size);
    limit(r, tables->offset, KP_BLOB_MAX_VARIABLE_BYTES, "bytes of device variables");
    tables->address_count = take_u64(r);
    require(r, tables->address_count <= (size_t)(r->end - r->at) / 16, "tables have too many addresses");
    tables->addresses = new_array(r, tables->address_count, sizeof *tables->addresses);
    for (uint64_t i = 0; !r->status && i < tables->address_count; i++) {
        tables->addresses[i].at = take_u64(r);
        tables->addresses[i].target = take_u64(r);
        require(r, kp_blob_address_bytes(blob, tables, tables->addresses[i].at),
                "an address lies in no variable");
    }
}

static void read_image(reader *r, const kp_blob *blob, kp_blob_image *image) {
    const uint32_t kind = take_u32(r);
    image->takes_sizes = kind == KP_IMAGE_SIZED_HSACO;
    image->code.kind = image->takes_sizes ? KP_IMAGE_HSACO : kind;
    image->code.target = take_string(r);
    image->flags = take_u32(r);
    image->features = take_u32(r);
    image->warp_size = take_u32(r);
    image->entry_count = take_u32(r);
    require(r, image->entry_count <= (size_t)(r->end - r->at) / 16, "an image has too many entries");
    require(r, image->warp_size <= 64 && !(image->warp_size & (image->warp_size - 1)), "a wrong warp size");
    image->entries = new_array(r, image->entry_count, sizeof *image->entries);
    for (uint32_t i = 0; !r->status && i < image->entry_count; i++) {
        kp_blob_entry *entry = &image->entries[i];
        entry->kernel = take_u32(r);
        entry->kind = take_u32(r);
        entry->stack_bytes = take_u64(r);
        entry->symbol = take_string(r);
        require(r, entry->kernel < blob->kernel_count, "an entry names no kernel");
        require(r, entry->stack_bytes <= UINT32_MAX, "an entry's stack is out of range");
    }
    image->code.struct_size = sizeof image->code;
    image->code.size = take_u64(r);
    image->code.bytes = take(r, image->code.size);
    require(r, take_number(r, 1) == 0, "no NUL follows an image");
    image->tables = blob->tables_count && r->at < r->end ? take_u32(r) : 0;
    require(r, image->tables <= blob->tables_count, "an image names no tables");
}

static void read_header(reader *r, const unsigned char *bytes, size_t size) {
    static const char lfs[] = "version https://git-lfs";
    if (size == 0)
        refuse(r, KP_ERR_BAD_BLOB, "the blob is empty; build it again with kportcc");
    else if (size >= sizeof lfs && !memcmp(bytes, lfs, sizeof lfs - 1))
        refuse(r, KP_ERR_BAD_BLOB, "this is a Git LFS pointer in place of the blob; run `git lfs pull`");
    else if (memcmp(bytes, KP_BLOB_MAGIC, size < 4 ? size : 4) != 0)
        refuse(r, KP_ERR_BAD_BLOB, "this is not a kport blob; make one with `kportcc FILE.c -o FILE.kpb`");
    else if (size < KP_BLOB_HEADER_BYTES)
        refuse(r, KP_ERR_BAD_BLOB, "the blob is cut short, at %zu bytes; copy or build it again", size);
    else if (memcmp(bytes, KP_BLOB_MAGIC, 8) != 0)
        refuse(r, KP_ERR_BAD_BLOB, "the blob is damaged, as by a change of line ends; copy it as binary");
    take(r, 8);
    uint32_t version = take_u32(r), checksum = take_u32(r);
    uint64_t stated = take_u64(r);
    if (version != KP_BLOB_VERSION)
        refuse(r, KP_ERR_BAD_BLOB,
               "the blob has format version %u, and this kport reads version %d; upgrade kport, or build "
               "the blob with this version's kportcc",
               version, KP_BLOB_VERSION);
    if (stated != size)
        refuse(r, KP_ERR_BAD_BLOB,
               "the blob is %s: it has %zu bytes, and should have %" PRIu64 "; copy or build it again",
               stated > size ? "cut short" : "too long", size, stated);
    limit(r, size, KP_BLOB_MAX_BYTES, "bytes");
    if (!r->status && checksum != kp_blob_checksum(bytes, size))
        refuse(r, KP_ERR_BAD_BLOB, "the blob is damaged: its checksum is wrong; copy or build it again");
}

/* Counts the records into `seen`, and parses them too if there is a `blob` with room for them. */
static void read_records(reader *r, kp_blob *seen, kp_blob *blob) {
    const unsigned char *start = r->at, *end = r->end;
    while (!r->status && r->at < end) {
        uint32_t tag = take_u32(r), flags = take_u32(r);
        uint64_t length = take_u64(r);
        const unsigned char *payload = take(r, length);
        if (!payload)
            return;
        r->at = payload;
        r->end = payload + length;
        if (tag == KP_RECORD_KERNEL) {
            if (blob)
                read_kernel(r, blob, &blob->kernels[seen->kernel_count]);
            seen->kernel_count++;
        } else if (tag == KP_RECORD_VARIABLE) {
            if (blob)
                read_variable(r, blob, &blob->variables[seen->variable_count]);
            seen->variable_count++;
        } else if (tag == KP_RECORD_IMAGE) {
            if (blob)
                read_image(r, blob, &blob->images[seen->image_count]);
            seen->image_count++;
        } else if (tag == KP_RECORD_TABLES) {
            if (blob)
                read_tables(r, blob, &blob->tables[seen->tables_count]);
            seen->tables_count++;
        } else if (tag == KP_RECORD_TYPE) {
            if (blob)
                read_type(r, blob, &blob->types[seen->type_count]);
            seen->type_count++;
        } else if (flags & KP_RECORD_REQUIRED) {
            refuse(r, KP_ERR_BAD_BLOB, "the blob needs record type %u of a later kport; upgrade kport", tag);
        } else {
            seen->unknown_records++;
        }
        r->at = r->end;
        r->end = end;
    }
    r->at = start;
}

kp_status kp_blob_read(const void *bytes, size_t size, kp_blob *out, char error[KP_BLOB_ERROR_BYTES]) {
    const unsigned char *start = size ? bytes : (const unsigned char *)"";
    reader r = {start, start + size, KP_OK, error};
    kp_blob blob = {0}, seen = {0};
    read_header(&r, start, size);
    read_records(&r, &blob, NULL);
    limit(&r, blob.kernel_count, KP_BLOB_MAX_KERNELS, "kernels");
    limit(&r, blob.variable_count, KP_BLOB_MAX_VARIABLES, "device variables");
    limit(&r, blob.image_count, KP_BLOB_MAX_IMAGES, "images");
    limit(&r, blob.tables_count, KP_BLOB_MAX_IMAGES, "sets of tables");
    limit(&r, blob.type_count, KP_BLOB_MAX_TYPES, "types");
    blob.types = new_array(&r, blob.type_count, sizeof *blob.types);
    blob.tables = new_array(&r, blob.tables_count, sizeof *blob.tables);
    blob.kernels = new_array(&r, blob.kernel_count, sizeof *blob.kernels);
    blob.variables = new_array(&r, blob.variable_count, sizeof *blob.variables);
    blob.images = new_array(&r, blob.image_count, sizeof *blob.images);
    read_records(&r, &seen, &blob);
    check_types(&r, &blob);
    if (r.status)
        kp_blob_free(&blob);
    else
        *out = blob;
    return r.status;
}

void kp_blob_free(kp_blob *blob) {
    for (uint32_t i = 0; blob->kernels && i < blob->kernel_count; i++) {
        free(blob->kernels[i].args);
        free(blob->kernels[i].params);
        free(blob->kernels[i].pointers);
    }
    for (uint32_t i = 0; blob->images && i < blob->image_count; i++)
        free(blob->images[i].entries);
    for (uint32_t i = 0; blob->tables && i < blob->tables_count; i++)
        free(blob->tables[i].addresses);
    for (uint32_t i = 0; blob->types && i < blob->type_count; i++)
        free((void *)blob->types[i].fields);
    free(blob->types);
    free(blob->tables);
    free(blob->kernels);
    free(blob->variables);
    free(blob->images);
    *blob = (kp_blob){0};
}

const char *kp_image_kind_name(uint32_t kind) {
    static const char *const names[] = {
        [KP_IMAGE_HOST] = "host",       [KP_IMAGE_PTX] = "ptx",     [KP_IMAGE_CUBIN] = "cubin",
        [KP_IMAGE_HSACO] = "hsaco",     [KP_IMAGE_SPIRV] = "spirv", [KP_IMAGE_CHECKED] = "checked",
        [KP_IMAGE_GUARDED] = "checked",
    };
    return kind < sizeof names / sizeof *names ? names[kind] : NULL;
}

const char *kp_value_kind_name(kp_value_kind kind) {
    static const char *const names[] = {"opaque",  "bool",    "int",   "uint",   "float", "bfloat",
                                        "complex", "pointer", "array", "struct", "union"};
    return names[kind];
}
