/* The pool on a made-up machine of several NUMA nodes. */
#include "made_up_places.h"
#include "pthreads/board.h"
#include "testing.h"

#include <stdlib.h>

enum { PLACES = 60, IN_NODE = 20, MOST = 3000, LAUNCHERS = 10 };

typedef struct tally {
    int runs[MOST], order[MOST], ranges;
} tally;

static void count_range(void *job, kp_idx first, kp_idx end) {
    for (kp_idx i = first; i < end; i++)
        ((tally *)job)->runs[i]++;
}

static void note_order(void *job, kp_idx first, kp_idx end) {
    tally *t = job;
    count_range(job, first, end);
    t->order[t->ranges++] = (int)first;
}

TEST(groups_cover_each_place_once_and_keep_nodes_whole) {
    static kp_place places[1023];
    for (int count = 1; count <= 1023; count += 1 + count / 9)
        for (places_in_node = 1; places_in_node < 2 * count; places_in_node = 3 * places_in_node + 1) {
            kp_tree tree;
            kp_places_find(count, places);
            assert_true(kp_tree_build(&tree, places, count));
            const kp_group *root = &tree.groups[tree.count - 1];
            assert_true(root->parent == -1 && root->first_place == 0 && root->end_place == count);
            for (const kp_group *g = tree.groups; g <= root; g++) {
                int next = g->first_place;
                for (int i = g->first_child; i < g->first_child + g->children;
                     next = tree.groups[i++].end_place)
                    assert_true(tree.groups[i].first_place == next &&
                                &tree.groups[tree.groups[i].parent] == g);
                assert_true(g->children ? next == g->end_place && g->children <= KP_FAN
                                        : g->end_place - next <= KP_LEAF_PLACES);
                if (g->node == KP_SEVERAL_NODES)
                    assert_true(g->first_place % places_in_node == 0 &&
                                places[g->first_place].node != places[g->end_place - 1].node);
                else
                    assert_true(places[g->first_place].node == g->node &&
                                places[g->end_place - 1].node == g->node);
            }
            kp_tree_free(&tree);
        }
}

TEST(a_thief_empties_its_own_node_first_and_may_stop_there) {
    static kp_board board;
    static tally t;
    kp_place places[PLACES];
    kp_tree tree;
    places_in_node = IN_NODE;
    kp_places_find(PLACES, places);
    assert_true(kp_tree_build(&tree, places, PLACES) && kp_board_init(&board, &tree));
    for (uint64_t job = 1; job <= 2; job++) {
        memset(&t, 0, sizeof t);
        kp_ticket ticket = kp_board_post(&board, job, note_order, &t, PLACES, false);
        unsigned brought =
            kp_board_run_own(&board, ticket, 33) + kp_board_steal(&board, ticket, 33, job == 2);
        assert_true(t.ranges == (job == 2 ? IN_NODE : PLACES) && brought == (unsigned)t.ranges);
        for (int i = 0; i < t.ranges; i++)
            assert_true(t.runs[t.order[i]] == 1 && (t.order[i] / IN_NODE == 1) == (i < IN_NODE));
        assert_int_equal(kp_board_steal(&board, ticket - (1 << 16), 0, false), 0);
    }
    kp_board_free(&board);
    kp_tree_free(&tree);
}

static void start_pool(void) {
    static bool is_started;
    places_in_node = IN_NODE;
    if (!is_started)
        assert_int_equal(kp_team_start(PLACES), KP_OK);
    is_started = true;
}

static void *launch_many(void *success) {
    tally *t = malloc(sizeof *t);
    bool is_right = t != NULL;
    for (kp_idx round = 0; is_right && round < 150; round++) {
        kp_idx count = round * round % MOST + 1;
        memset(t, 0, sizeof *t);
        (round % 8 ? kp_team_share : kp_team_share_within_nodes)(count_range, t, count);
        for (kp_idx i = 0; i < MOST; i++)
            is_right &= t->runs[i] == (i < count);
    }
    free(t);
    return is_right ? success : NULL;
}

static void on_several_threads(void *(*run)(void *), void *argument, int count) {
    pthread_t threads[LAUNCHERS];
    start_pool();
    for (int i = 0; i < count; i++)
        assert_false(pthread_create(&threads[i], NULL, run, argument));
    for (int i = 0; i < count; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST(each_block_runs_once_with_more_launchers_than_boards) {
    on_several_threads(launch_many, &places_in_node, LAUNCHERS);
}

enum { BLOCKS_EACH = PLACES / 3 };

static void await_all_blocks(void *running, kp_idx first, kp_idx end) {
    (void)first, (void)end;
    atomic_fetch_add((atomic_int *)running, 1);
    for (int waited = 0; atomic_load((atomic_int *)running) < 2 * BLOCKS_EACH; waited++) {
        if (waited == 20000)
            abort();
        usleep(1000);
    }
}

static void *launch_a_third(void *running) {
    kp_team_share(await_all_blocks, running, BLOCKS_EACH);
    return running;
}

TEST(two_launches_have_workers_at_the_same_time) {
    atomic_int running = 0;
    on_several_threads(launch_a_third, &running, 2);
    assert_int_equal(running, 2 * BLOCKS_EACH);
}

RUN_TESTS(T(groups_cover_each_place_once_and_keep_nodes_whole),
          T(a_thief_empties_its_own_node_first_and_may_stop_there),
          T(each_block_runs_once_with_more_launchers_than_boards),
          T(two_launches_have_workers_at_the_same_time))
