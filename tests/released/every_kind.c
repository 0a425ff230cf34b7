/* Runs every-kind.kpb, which has each kind of record, image and entry that its kportcc could write. The
 * numbers of the format are spelled out, since a name could be given another. */
#include "blob/blob.h"
#include "running.h"

#include <complex.h>

#define BIT(n) (1U << (n))

static kp_device_info describe_device(void) {
    kp_device_info info;
    assert_ok(kp_device_get_info(device, &info));
    return info;
}

static void check_images(const kp_blob *blob) {
    uint32_t built = 0, packed = 0, entries = 0, with_tables = 0;
    bool is_any_direct = false, copies_a_constant = false;
    for (const kp_blob_image *image = blob->images; image < blob->images + blob->image_count; image++) {
        *(image->flags & 1 ? &packed : &built) |= BIT(image->code.kind);
        with_tables |= image->tables ? BIT(image->code.kind) : 0;
        is_any_direct |= !strcmp(image->code.target, "spirv-direct");
        copies_a_constant |= image->code.kind == 2 && strstr(image->code.bytes, "kp_detail_constant_0");
        for (uint32_t i = 0; i < image->entry_count; i++)
            entries |= BIT(image->entries[i].kind);
    }
    /* version-1.kpb has kind 6, which this kportcc no longer wrote. */
    assert_int_equal(built, BIT(1) | BIT(2) | BIT(4) | BIT(5) | BIT(7));
    assert_int_equal(with_tables, built);
    assert_int_equal(packed, BIT(1) | BIT(2) | BIT(3) | BIT(4) | BIT(5));
    assert_int_equal(entries, BIT(4) - 1);
    assert_true(is_any_direct && copies_a_constant);
}

static void check_kernels(const kp_blob *blob) {
    uint32_t ranks = 0, uses = 0, arguments = 0;
    for (const kp_blob_kernel *kernel = blob->kernels; kernel < blob->kernels + blob->kernel_count;
         kernel++) {
        ranks |= BIT(kernel->rank);
        uses |= kernel->uses;
        for (uint32_t i = 0; i < kernel->arg_count; i++)
            arguments |= BIT(kernel->args[i].kind);
    }
    assert_int_equal(ranks, BIT(1) | BIT(2) | BIT(3));
    /* Every feature but managed memory, which no kernel asks for, and each KP_USES_ bit. */
    assert_int_equal(uses, 0x1f0017);
    assert_int_equal(arguments, BIT(0) | BIT(1));
    assert_int_equal(blob->kernels[0].pointer_count, 1);
    assert_int_equal(blob->kernels[2].schedule.chunk, 2);
}

TEST(it_has_every_kind) {
    void *bytes;
    size_t size;
    char error[KP_BLOB_ERROR_BYTES];
    kp_blob blob;
    assert_int_equal(kp_read_file(BLOB, &bytes, &size, error), KP_OK);
    assert_int_equal(kp_blob_read(bytes, size, &blob, error), KP_OK);
    assert_int_equal(blob.unknown_records, 0);
    check_kernels(&blob);
    check_images(&blob);
    assert_int_equal(blob.variable_count, 3);
    assert_int_equal(blob.variables[0].flags, 1);
    assert_int_equal(blob.variables[1].flags, 0);
    assert_true(blob.tables_count && blob.tables[0].address_count);
    uint32_t kinds = 0;
    for (uint32_t i = 0; i < blob.type_count; i++)
        kinds |= BIT(blob.types[i].kind);
    /* The opaque type has no record. */
    assert_int_equal(kinds | BIT(0), BIT(11) - 1);
    kp_blob_free(&blob);
    free(bytes);
}

TEST(its_types_are_described) {
    kp_kernel_info unpack;
    assert_int_equal(kp_module_kernel_count(module), 8);
    assert_ok(kp_module_describe_kernel(module, 0, &unpack));
    const kp_type_info *sample = unpack.params[0].type;
    assert_int_equal(sample->field_count, 9);
    assert_string_equal(sample->fields[2].name, "high");
    assert_true(sample->fields[2].offset == 1 && sample->fields[2].first_bit == 3 &&
                sample->fields[2].bit_count == 5);
    assert_int_equal(sample->fields[4].type->kind, KP_VALUE_UNION);
    assert_int_equal(sample->fields[8].type->target->kind, KP_VALUE_OPAQUE);
    kp_variable_info head;
    assert_ok(kp_module_describe_variable(module, 1, &head));
    assert_true(head.type->points_to_const);
    assert_ptr_equal(head.type->target->fields[0].type->target, head.type->target);
}

TEST(a_struct_arrives_with_each_kind_of_member) {
    const struct {
        bool is_on;
        uint8_t low_and_high;
        int16_t pair[2];
        float real;
        uint16_t half;
        float complex turn;
        double wide;
        void *out;
    } s = {true, 5 | 19 << 3, {-2, 300}, 1.25F, 0x4100, 6.0F - 7.0F * I, 1e6, x};
    assert_ok(run("unpack", kp_over(10), 1, (const void *[]){&s}, (size_t[]){sizeof s}));
    const int32_t expected[] = {4, 20, 76, -8, 1200, 5, 10, 24, -28, 4000000, 110};
    assert_memory_equal(host, expected, sizeof expected);
}

TEST(addresses_in_tables_and_variables_are_filled_in) {
    assert_ok(run_on_x("follow", kp_over(N)));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], "zot"[(100 + i) % 3] + 321);
}

/* The first shape takes the simple or the lean entry, and the second the general one. */
TEST(each_entry_sees_a_constant_change) {
    const kp_launch shapes[] = {kp_over_nd(KP_VEC(4, 4, 4)),
                                kp_exact((kp_workdiv){KP_VEC(1, 2), KP_VEC(2), KP_VEC(1, 1, 3)})};
    int32_t weights[4] = {2, 3, 5, 7};
    uint64_t total, expected = 0;
    for (size_t turn = 0; turn < 4; turn++) {
        assert_ok(run_on_x("weigh", shapes[turn / 2]));
        for (int i = 0; i < N; i++) {
            assert_int_equal(host[i], (100 + i) * weights[i / 4 % 4]);
            expected += (uint64_t)host[i] << 32;
        }
        weights[turn] += 10;
        assert_ok(kp_module_write(queue, module, "weights", weights, sizeof weights));
    }
    assert_ok(kp_module_read(queue, module, "total", &total, sizeof total));
    assert_ok(kp_queue_wait(queue));
    assert_int_equal(total, expected);
}

TEST(a_barrier_in_a_branch_holds) {
    kp_launch launch = kp_threads(1, N);
    assert_int_equal(run_on_x("rotate", launch), KP_ERR_INVALID);
    launch.shared_bytes = sizeof host;
    assert_ok(run_on_x("rotate", launch));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], 100 + (i + 3) % N);
}

TEST(lanes_vote_and_shuffle) {
    if (!(describe_device().warp_sizes & (32 | 64))) {
        kp_kernel *kernel;
        assert_int_equal(kp_module_kernel(module, "vote", &kernel), KP_ERR_UNSUPPORTED);
        return;
    }
    assert_ok(run_on_x("vote", kp_threads(1, N)));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], 0x1111 + 100 + (i ^ 2));
}

TEST(a_grid_meets_and_asserts) {
    kp_launch launch = kp_threads_nd(KP_VEC(1), KP_VEC(4, 2));
    launch.cooperative = true;
    assert_int_equal(run_on_x("meet", launch), KP_ERR_KERNEL);
    assert_has(kp_last_error(), "x[2] < 0");
    assert_int_equal(host[1], 108);
}

TEST(a_kernel_from_cuda_runs) {
    const uint16_t three = 0x4040;
    assert_ok(run("mirror", kp_threads(1, N), 2, (const void *[]){(void *)&x, &three},
                  (size_t[]){sizeof x, sizeof three}));
    for (int i = 0; i < N; i++)
        assert_int_equal(host[i], 3 * (163 - i));
}

TEST(a_packed_binary_wins_over_all_but_a_guarded_image) {
    assert_ok(run_on_x("tuned", kp_threads(1, 1)));
    assert_int_equal(host[0], getenv("KPORT_CHECK") ? 1 : 8);
}

RUN_TESTS(T(it_has_every_kind), T(its_types_are_described), T(a_struct_arrives_with_each_kind_of_member),
          T(addresses_in_tables_and_variables_are_filled_in), T(each_entry_sees_a_constant_change),
          T(a_barrier_in_a_branch_holds), T(lanes_vote_and_shuffle), T(a_grid_meets_and_asserts),
          T(a_kernel_from_cuda_runs), T(a_packed_binary_wins_over_all_but_a_guarded_image))
