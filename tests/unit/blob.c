#include "blob/blob.h"
#include "testing.h"

#include <stdlib.h>

static kp_arg args[] = {{KP_ARG_VALUE, 0, 4}, {KP_ARG_POINTER, 8, 8}};
static kp_type_info types[3];
static kp_field fields[2], params[2];
static kp_blob_pointer pointer;
static kp_blob_kernel kernel;
static kp_blob_variable variable = {"table", KP_VARIABLE_CONSTANT, 16, 40, 3, "abc", NULL};
static kp_blob_entry entry;
static kp_blob_image images[] = {{{0, KP_IMAGE_PTX, "sm_75", "code", 4}, 0, 1, 32, 1, &entry, 1, false},
                                 {{0, 77, "later", "?", 1}, 0, 0, 0, 1, &entry, 0, false}};
static kp_blob_address address;
static kp_blob_tables tables = {64, 16, "sixteen letters.", 1, &address};
static kp_blob sample;
static char error[KP_BLOB_ERROR_BYTES];

static void reset(void) {
    kernel = (kp_blob_kernel){
        "scale",     2, KP_USES_BARRIER, 32, {KP_SCHEDULE_GUIDED, 5}, 512, 64, 2, 16, args, params,
        "scale.c:3", 1, &pointer};
    pointer = (kp_blob_pointer){8, "x", 0};
    entry = (kp_blob_entry){0, KP_ENTRY_SIMPLE, 99, "kp_simple_scale"};
    address = (kp_blob_address){72, 16};
    types[0] = (kp_type_info){KP_VALUE_INT, false, "int", 4, 4, NULL, NULL, 0};
    types[1] = (kp_type_info){KP_VALUE_POINTER, true, "const node *", 8, 8, &types[2], NULL, 0};
    types[2] = (kp_type_info){KP_VALUE_STRUCT, false, "node", 16, 8, NULL, fields, 2};
    fields[0] = (kp_field){"bits", "int", &types[0], 1, 4, 2, .bit_count = 5};
    fields[1] = (kp_field){"next", "const node *", &types[1], 8, .size = 8};
    params[0] = (kp_field){.name = "n", .spelling = "int"};
    params[1] = (kp_field){"x", "const node *", .type = &types[1]};
    sample = (kp_blob){1, 1, 2, 1, 0, &kernel, &variable, images, &tables, 3, types};
}

static kp_status try_read(const void *bytes, size_t size) {
    /* A copy of the exact size, so that a sanitizer sees a read past it. */
    void *exact = memcpy(malloc(size + !size), bytes, size);
    kp_blob blob;
    kp_status status = kp_blob_read(exact, size, &blob, error);
    if (!status)
        kp_blob_free(&blob);
    free(exact);
    return status;
}

static kp_status try_sample(void) {
    size_t size;
    void *bytes = kp_blob_write(&sample, &size);
    kp_status status = try_read(bytes, size);
    free(bytes);
    reset();
    return status;
}

static void seal(unsigned char *bytes, uint64_t size) {
    memcpy(bytes + 16, &size, sizeof size);
    uint32_t checksum = kp_blob_checksum(bytes, size);
    memcpy(bytes + 12, &checksum, sizeof checksum);
}

TEST(what_is_written_is_read_back) {
    reset();
    size_t size, size_again;
    void *bytes = kp_blob_write(&sample, &size);
    kp_blob blob;
    assert_int_equal(kp_blob_read(bytes, size, &blob, error), KP_OK);
    const kp_type_info *to_node = blob.kernels->params[1].type;
    assert_string_equal(blob.kernels->params[1].spelling, "const node *");
    assert_true(to_node->points_to_const && to_node->target->fields[1].type == to_node);
    assert_int_equal(to_node->target->fields->bit_count, 5);
    assert_int_equal(blob.kernels->params[0].type->kind, KP_VALUE_INT);
    assert_int_equal(blob.variables->type->kind, KP_VALUE_OPAQUE);
    assert_int_equal(blob.kernels->arg_bytes, 16);
    assert_int_equal(blob.kernels->schedule.chunk, 5);
    assert_string_equal(blob.kernels->place, "scale.c:3");
    assert_int_equal(blob.kernels->pointers->offset, 8);
    assert_memory_equal(blob.variables->initial, "abc", 3);
    assert_string_equal(blob.images->code.bytes, "code");
    assert_int_equal(blob.images[1].code.kind, 77);
    assert_int_equal(blob.images->tables, 1);
    assert_int_equal(blob.tables->addresses->target, 16);
    assert_memory_equal(kp_blob_address_bytes(&blob, blob.tables, 72), "letters.", 8);
    void *again = kp_blob_write(&blob, &size_again);
    assert_int_equal(size_again, size);
    assert_memory_equal(again, bytes, size);
    kp_blob_free(&blob);
    free(again);
    free(bytes);
}

TEST(a_pointer_outside_the_arguments_is_refused) {
    reset();
    pointer.offset = 9;
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
}

TEST(an_address_outside_the_tables_is_refused) {
    reset();
    address.at = 73;
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
}

TEST(the_checksum_is_crc_32) {
    assert_int_equal(kp_blob_checksum("................123456789", 25), 0xcbf43926);
}

TEST(every_cut_and_every_flipped_bit_is_refused) {
    reset();
    size_t size;
    unsigned char *bytes = kp_blob_write(&sample, &size);
    for (size_t cut = 0; cut < size; cut++) {
        assert_int_equal(try_read(bytes, cut), KP_ERR_BAD_BLOB);
        assert_has(error, cut ? "cut short" : "empty");
    }
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_int_equal(try_read(bytes, size), KP_ERR_BAD_BLOB);
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
    free(bytes);
}

TEST(a_later_record_is_skipped_unless_required) {
    reset();
    size_t size;
    unsigned char *written = kp_blob_write(&sample, &size), bytes[1024] = {0};
    memcpy(bytes, written, size);
    free(written);
    bytes[size] = 200;
    bytes[size + 8] = 4;
    seal(bytes, size + 20);
    assert_int_equal(try_read(bytes, size + 20), KP_OK);
    bytes[size + 4] = KP_RECORD_REQUIRED;
    seal(bytes, size + 20);
    assert_int_equal(try_read(bytes, size + 20), KP_ERR_BAD_BLOB);
    assert_has(error, "upgrade kport");
}

TEST(nonsense_behind_a_right_checksum_is_refused) {
    reset();
    entry.kernel = 1;
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    kernel.rank = 4;
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    kernel.args = (kp_arg[]){{KP_ARG_VALUE, 0, 4}, {KP_ARG_VALUE, 8, 889}};
    assert_int_not_equal(try_sample(), KP_OK);
    kernel.args = (kp_arg[]){{KP_ARG_VALUE, 0, 4}, {KP_ARG_POINTER, 8, 2}};
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
}

TEST(limits_are_kept_and_named) {
    reset();
    static char name[KP_BLOB_MAX_NAME + 2];
    kernel.name = memset(name, 'k', KP_BLOB_MAX_NAME);
    assert_int_equal(try_sample(), KP_OK);
    kernel.name = memset(name, 'k', KP_BLOB_MAX_NAME + 1);
    assert_int_equal(try_sample(), KP_ERR_LIMIT);
    assert_has(error, "1024");
    static kp_blob_image many_images[KP_BLOB_MAX_IMAGES + 1];
    static kp_blob_kernel many_kernels[KP_BLOB_MAX_KERNELS + 1];
    for (size_t i = 0; i < LENGTH(many_kernels); i++) {
        many_kernels[i] = kernel;
        many_images[i % LENGTH(many_images)] = images[0];
    }
    sample.images = many_images;
    sample.image_count = LENGTH(many_images);
    assert_int_equal(try_sample(), KP_ERR_LIMIT);
    assert_has(error, "1025 images");
    sample.kernels = many_kernels;
    sample.kernel_count = LENGTH(many_kernels);
    assert_int_equal(try_sample(), KP_ERR_LIMIT);
    assert_has(error, "16385 kernels");
}

TEST(a_type_that_holds_itself_or_does_not_fit_is_refused) {
    reset();
    types[1].target = &types[1];
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    fields[1] = (kp_field){"self", "node", &types[2], .size = 16};
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    fields[1].offset = 9;
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    params[0].type = &types[2];
    assert_int_equal(try_sample(), KP_ERR_BAD_BLOB);
    assert_int_equal(try_sample(), KP_OK);
}

TEST(a_spelling_gives_only_a_plain_type) {
    const kp_type_info *type = kp_spelled_type("const unsigned long long *restrict", true, 8);
    assert_true(type->points_to_const && type->target->kind == KP_VALUE_UINT && type->target->size == 8);
    assert_false(kp_spelled_type("const float **", true, 8)->points_to_const);
    assert_int_equal(kp_spelled_type("floats *", true, 8)->target->kind, KP_VALUE_OPAQUE);
    assert_int_equal(kp_spelled_type("kp_idx", false, 8)->kind, KP_VALUE_INT);
    assert_int_equal(kp_spelled_type("long", false, 4)->kind, KP_VALUE_OPAQUE);
}

RUN_TESTS(T(a_type_that_holds_itself_or_does_not_fit_is_refused), T(a_spelling_gives_only_a_plain_type),
          T(what_is_written_is_read_back), T(a_pointer_outside_the_arguments_is_refused),
          T(an_address_outside_the_tables_is_refused), T(the_checksum_is_crc_32),
          T(every_cut_and_every_flipped_bit_is_refused), T(a_later_record_is_skipped_unless_required),
          T(nonsense_behind_a_right_checksum_is_refused), T(limits_are_kept_and_named))
