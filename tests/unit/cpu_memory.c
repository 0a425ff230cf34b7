/* The CPU backends' allocator. */
#include "cpu/memory.h"
#include "testing.h"

const kp_core *kp_services;

TEST(large_arrays_start_in_different_cache_sets) {
    enum { ARRAYS = 16, BYTES = 1 << 20 };
    void *arrays[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        assert_int_equal(kp_cpu_alloc(NULL, KP_MEM_DEVICE, BYTES, &arrays[i]), KP_OK);
        assert_int_equal((uintptr_t)arrays[i] % KP_ALLOC_ALIGNMENT, 0);
        ((char *)arrays[i])[BYTES - 1] = 1;
        for (int earlier = 0; earlier < i; earlier++)
            assert_int_not_equal((uintptr_t)arrays[i] % 4096, (uintptr_t)arrays[earlier] % 4096);
    }
    for (int i = 0; i < ARRAYS; i++)
        kp_cpu_free(NULL, KP_MEM_DEVICE, arrays[i]);
}

RUN_TESTS(T(large_arrays_start_in_different_cache_sets))
