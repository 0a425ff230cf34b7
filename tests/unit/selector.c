#include "core/device/selector.h"
#include "testing.h"

#include <stdlib.h>

TEST(case_and_spaces_do_not_matter) {
    kp_selector selector;
    assert_ok(kp_selector_parse(" CUDA : 12,\tAuto:LOCAL ,omp,\r\n", &selector));
    assert_int_equal(selector.count, 3);
    assert_string_equal(selector.choices[0].backend, "cuda");
    assert_int_equal(selector.choices[0].index, 12);
    assert_int_equal(selector.choices[1].index, KP_INDEX_LOCAL);
    assert_int_equal(selector.choices[2].index, KP_INDEX_ANY);
    assert_ok(kp_selector_parse("  ", &selector));
    assert_int_equal(selector.count, 0);
}

TEST(a_bad_selector_shows_a_good_one) {
    const char *const bad[] = {"cuda:",
                               ":1",
                               "cuda:-1",
                               "cuda:1:2",
                               "cuda:99999999999",
                               "../evil",
                               "a-name-that-is-longer-than-any-backend-has"};
    for (size_t i = 0; i < LENGTH(bad); i++) {
        kp_selector selector;
        assert_int_equal(kp_selector_parse(bad[i], &selector), KP_ERR_INVALID);
        assert_has(kp_last_error(), bad[i]);
        assert_has(kp_last_error(), "cuda:1,pthreads");
    }
}

TEST(the_local_rank_comes_from_the_innermost_launcher) {
    const char *const names[] = {"SLURM_LOCALID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"},
                      *const ranks[] = {"1", "2", "3"};
    int rank = -1;
    for (size_t i = 0; i < LENGTH(names); i++)
        unsetenv(names[i]);
    for (size_t i = 0; i <= LENGTH(names); i++) {
        assert_ok(kp_local_rank(&rank));
        assert_int_equal(rank, i);
        setenv(names[i % 3], ranks[i % 3], 1);
    }
    setenv(names[2], "first", 1);
    assert_int_equal(kp_local_rank(&rank), KP_ERR_INVALID);
}

RUN_TESTS(T(case_and_spaces_do_not_matter), T(a_bad_selector_shows_a_good_one),
          T(the_local_rank_comes_from_the_innermost_launcher))
