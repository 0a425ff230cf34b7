#include "blob/blob.h"
#include "testing.h"

#include <stdlib.h>

static kp_arg args[] = {{KP_ARG_VALUE, 0, 4}, {KP_ARG_POINTER, 8, 8}};
static kp_blob_param params[] = {{"n", "int"}, {"x", "float *"}};
static kp_blob_pointer pointer;
static kp_blob_kernel kernel;
static kp_blob_variable variable = {"table", KP_VARIABLE_CONSTANT, 16, 40, 3, "abc"};
static kp_blob_entry entry;
static kp_blob_image images[] = {{{0, KP_IMAGE_PTX, "sm_75", "code", 4}, 0, 1, 32, 1, &entry, 1},
                                 {{0, 77, "later", "?", 1}, 0, 0, 0, 1, &entry, 0}};
static kp_blob_address address;
static kp_blob_tables tables = {64, 16, "sixteen letters.", 1, &address};
static kp_blob sample;
static char error[KP_BLOB_ERROR_BYTES];

static void reset(void) {
    kernel = (kp_blob_kernel){
        "scale",     2, KP_USES_BARRIER, 32, {KP_SCHEDULE_GUIDED, 5}, 512, 64, 2, 16, args, params,
        "scale.c:3", 1, &pointer};
    pointer = (kp_blob_pointer){8, "x"};
    entry = (kp_blob_entry){0, KP_ENTRY_SIMPLE, 99, "kp_simple_scale"};
    address = (kp_blob_address){72, 16};
    sample = (kp_blob){1, 1, 2, 1, 0, &kernel, &variable, images, &tables};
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
    assert_string_equal(blob.kernels->params[1].type, "float *");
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

RUN_TESTS(T(what_is_written_is_read_back), T(a_pointer_outside_the_arguments_is_refused),
          T(an_address_outside_the_tables_is_refused), T(the_checksum_is_crc_32),
          T(every_cut_and_every_flipped_bit_is_refused), T(a_later_record_is_skipped_unless_required),
          T(nonsense_behind_a_right_checksum_is_refused), T(limits_are_kept_and_named))
