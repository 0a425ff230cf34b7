/* The work-division helpers, for made-up kernels on devices of each kind. */
#include "core/launch/workdiv.h"
#include "fuzz.h"

#include <string.h>

typedef struct input {
    uint8_t device, rank, form, options;
    uint16_t most_threads, most_elems;
    int64_t numbers[9];
    uint8_t shifts[9]; /* so that small numbers are as likely as large ones */
} input;

static kp_status create_no_stream(void *device, void **out_stream) {
    (void)device, (void)out_stream;
    abort();
}

static kp_vec vec_at(const input *in, int first) {
    kp_vec v;
    for (int axis = 0; axis < 3; axis++)
        *kp_along(&v, axis) = axis <= in->rank % 3 || in->options & 128
                                  ? in->numbers[first + axis] >> in->shifts[first + axis] % 64
                                  : 1;
    return v;
}

static void check_fit(const kp_kernel *kernel, const input *in) {
    kp_workdiv div;
    kp_vec extent = vec_at(in, 0);
    if (kp_workdiv_fit(kernel, extent, vec_at(in, 6), in->options & 1, (kp_block_shape)(in->options >> 1 & 3),
                       &div))
        return;
    kp_vec covered = kp_workdiv_extent(div, KP_GRID_ELEMS);
    require(kp_workdiv_check(kernel, div) == KP_OK);
    for (int axis = 0; axis < 3 && !kp_has_zero(extent); axis++)
        require(in->options & 1 ? kp_at(covered, axis) == kp_at(extent, axis)
                                : kp_at(covered, axis) >= kp_at(extent, axis));
}

static void check_launch(const kp_kernel *kernel, const input *in) {
    kp_workdiv given = {vec_at(in, 0), vec_at(in, 3), vec_at(in, 6)}, div;
    kp_launch launch = in->form % 3 == 0   ? kp_over_nd(given.blocks)
                       : in->form % 3 == 1 ? kp_frames_nd(given.blocks, given.elems)
                                           : kp_exact(given);
    char text[256];
    require(kp_workdiv_format(given, text, sizeof text) < (int)sizeof text);
    kp_workdiv_extent(given, (kp_level)(in->options % 8));
    kp_status status = kp_launch_resolve(kernel, &launch, &div);
    if (launch.form == KP_FORM_OVER)
        require(!status == !kp_check_extent(kernel, given.blocks, "extent"));
    if (status)
        return;
    require(kp_workdiv_check(kernel, div) == KP_OK);
    kp_vec block = kp_workdiv_extent(div, KP_BLOCK_ELEMS);
    if (launch.form == KP_FORM_FRAMES && !kp_workdiv_is_empty(&div))
        require(!memcmp(&block, &given.elems, sizeof block) &&
                !memcmp(&div.blocks, &given.blocks, sizeof block));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {0};
    memcpy(&in, data, size < sizeof in ? size : sizeof in);
    static kp_device device;
    bool is_gpu = in.device & 1;
    kp_idx grid = in.device & 2 && is_gpu ? UINT32_MAX : INT64_MAX;
    device.backend.create_stream = is_gpu ? create_no_stream : NULL;
    device.info =
        (kp_device_info){.is_gpu = is_gpu && in.device & 4,
                         .compute_units = 1 + in.device,
                         .max_blocks = is_gpu ? KP_VEC(INT32_MAX, 65535, 65535) : KP_VEC(grid, grid, grid),
                         .max_threads = KP_VEC(1024, 1024, is_gpu ? 64 : 1024),
                         .max_grid_threads = KP_VEC(grid, grid, grid)};
    kp_blob_kernel spec = {
        .name = "fuzzed", .rank = in.rank % 3U + 1, .uses = in.options & 8 ? KP_FEATURE_WARP : 0};
    kp_module module = {0};
    kp_idx threads = in.most_threads % 1024 + 1;
    kp_kernel kernel = {
        &module,
        &device,
        &spec,
        .general.native = &in,
        .simple.native = &in,
        .attrs = {.max_block_threads = in.most_elems ? kp_least(threads, in.most_elems) : threads,
                  .max_block_elems = in.most_elems,
                  .warp_size = 1 << (in.options >> 4) % 7,
                  .rank = (int32_t)spec.rank}};
    check_launch(&kernel, &in);
    check_fit(&kernel, &in);
    return 0;
}
