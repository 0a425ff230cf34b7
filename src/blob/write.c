#include "blob.h"

#include <stdlib.h>
#include <string.h>

/* Without `bytes` it only measures. */
typedef struct writer {
    unsigned char *bytes;
    size_t size, payload;
} writer;

static void put(writer *w, const void *data, size_t size) {
    if (w->bytes && size)
        memcpy(w->bytes + w->size, data, size);
    w->size += size;
}

static void put_u32(writer *w, uint32_t value) {
    put(w, &value, sizeof value);
}

static void put_u64(writer *w, uint64_t value) {
    put(w, &value, sizeof value);
}

static void put_string(writer *w, const char *text) {
    put_u32(w, (uint32_t)strlen(text));
    put(w, text, strlen(text) + 1);
}

static void begin_record(writer *w, uint32_t tag) {
    put_u32(w, tag);
    put_u32(w, tag == KP_RECORD_TYPE ? 0 : KP_RECORD_REQUIRED);
    put_u64(w, 0);
    w->payload = w->size;
}

static void end_record(writer *w) {
    uint64_t length = w->size - w->payload;
    if (w->bytes)
        memcpy(w->bytes + w->payload - sizeof length, &length, sizeof length);
}

static void put_type(writer *w, const kp_blob *blob, const kp_type_info *type) {
    begin_record(w, KP_RECORD_TYPE);
    put_u32(w, type->kind);
    put_u32(w, type->points_to_const);
    put_string(w, type->name);
    put_u64(w, type->size);
    put_u64(w, type->alignment);
    put_u32(w, kp_type_number(blob, type->target));
    put_u32(w, (uint32_t)type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const kp_field *field = &type->fields[i];
        put_string(w, field->name);
        put_string(w, field->spelling);
        put_u64(w, field->offset);
        put_u64(w, field->size);
        put_u32(w, field->first_bit);
        put_u32(w, field->bit_count);
        put_u32(w, kp_type_number(blob, field->type));
    }
    end_record(w);
}

static void put_kernel(writer *w, const kp_blob *blob, const kp_blob_kernel *kernel) {
    begin_record(w, KP_RECORD_KERNEL);
    put_string(w, kernel->name);
    put_u32(w, kernel->rank);
    put_u32(w, kernel->uses);
    put_u32(w, kernel->warp_sizes);
    put_u32(w, kernel->schedule.kind);
    put_u32(w, (uint32_t)kernel->schedule.chunk);
    put_u64(w, kernel->max_block);
    put_u64(w, kernel->static_shared_bytes);
    put_u32(w, kernel->arg_count);
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        put_u32(w, kernel->args[i].kind);
        put_u32(w, kernel->args[i].offset);
        put_u32(w, kernel->args[i].size);
        put_string(w, kernel->params[i].name);
        put_string(w, kernel->params[i].spelling);
    }
    put_string(w, kernel->place ? kernel->place : "");
    put_u32(w, kernel->pointer_count);
    for (uint32_t i = 0; i < kernel->pointer_count; i++) {
        put_u32(w, kernel->pointers[i].offset);
        put_string(w, kernel->pointers[i].name);
    }
    for (uint32_t i = 0; blob->type_count && i < kernel->arg_count; i++)
        put_u32(w, kp_type_number(blob, kernel->params[i].type));
    for (uint32_t i = 0; blob->type_count && i < kernel->pointer_count; i++)
        put_u32(w, kernel->pointers[i].flags);
    end_record(w);
}

static void put_variable(writer *w, const kp_blob *blob, const kp_blob_variable *variable) {
    begin_record(w, KP_RECORD_VARIABLE);
    put_string(w, variable->name);
    put_u32(w, variable->flags);
    put_u64(w, variable->offset);
    put_u64(w, variable->size);
    put_u64(w, variable->initial_size);
    put(w, variable->initial, variable->initial_size);
    if (blob->type_count)
        put_u32(w, kp_type_number(blob, variable->type));
    end_record(w);
}

static void put_image(writer *w, const kp_blob_image *image) {
    begin_record(w, KP_RECORD_IMAGE);
    put_u32(w, image->takes_sizes ? KP_IMAGE_SIZED_HSACO : image->code.kind);
    put_string(w, image->code.target);
    put_u32(w, image->flags);
    put_u32(w, image->features);
    put_u32(w, image->warp_size);
    put_u32(w, image->entry_count);
    for (uint32_t i = 0; i < image->entry_count; i++) {
        put_u32(w, image->entries[i].kernel);
        put_u32(w, image->entries[i].kind);
        put_u64(w, image->entries[i].stack_bytes);
        put_string(w, image->entries[i].symbol);
    }
    put_u64(w, image->code.size);
    put(w, image->code.bytes, image->code.size);
    put(w, "", 1);
    if (image->tables)
        put_u32(w, image->tables);
    end_record(w);
}

static void put_tables(writer *w, const kp_blob_tables *tables) {
    begin_record(w, KP_RECORD_TABLES);
    put_u64(w, tables->offset);
    put_u64(w, tables->size);
    put(w, tables->bytes, tables->size);
    put_u64(w, tables->address_count);
    for (uint64_t i = 0; i < tables->address_count; i++) {
        put_u64(w, tables->addresses[i].at);
        put_u64(w, tables->addresses[i].target);
    }
    end_record(w);
}

static void put_blob(writer *w, const kp_blob *blob, size_t total) {
    put(w, KP_BLOB_MAGIC, 8);
    put_u32(w, KP_BLOB_VERSION);
    put_u32(w, 0);
    put_u64(w, total);
    for (uint32_t i = 0; i < blob->type_count; i++)
        put_type(w, blob, &blob->types[i]);
    for (uint32_t i = 0; i < blob->kernel_count; i++)
        put_kernel(w, blob, &blob->kernels[i]);
    for (uint32_t i = 0; i < blob->variable_count; i++)
        put_variable(w, blob, &blob->variables[i]);
    for (uint32_t i = 0; i < blob->tables_count; i++)
        put_tables(w, &blob->tables[i]);
    for (uint32_t i = 0; i < blob->image_count; i++)
        put_image(w, &blob->images[i]);
}

void *kp_blob_write(const kp_blob *blob, size_t *out_size) {
    writer measure = {0};
    put_blob(&measure, blob, 0);
    writer w = {.bytes = malloc(measure.size)};
    if (!w.bytes)
        return NULL;
    put_blob(&w, blob, measure.size);
    uint32_t checksum = kp_blob_checksum(w.bytes, w.size);
    memcpy(w.bytes + 12, &checksum, sizeof checksum);
    *out_size = w.size;
    return w.bytes;
}
