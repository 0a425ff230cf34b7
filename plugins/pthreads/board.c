#include "board.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_UNITS_IN_SLOT = 16, NUMBER_SHIFT = 16, STAYS_IN_NODES = 1 << 15 };

/* A ticket is number | flag | units, and a slot is number | next unit | end unit. A slot with an older number
 * is untouched, so the launcher resets nothing. */
typedef struct kp_slot {
    _Alignas(128) _Atomic uint64_t claims;
} slot;

typedef struct kp_tally {
    _Alignas(128) atomic_uint finished;
    _Alignas(128) _Atomic uint32_t emptied[KP_FAN]; /* the last job of which each child had nothing left */
} tally;

static void *allocate_lines(size_t bytes) {
    void *lines = aligned_alloc(128, bytes);
    return lines ? memset(lines, 0, bytes) : NULL;
}

bool kp_board_init(kp_board *board, const kp_tree *tree) {
    board->tree = tree;
    board->slots = allocate_lines((size_t)tree->places * sizeof(slot));
    board->tallies = allocate_lines((size_t)tree->count * sizeof(tally));
    return board->slots && board->tallies;
}

void kp_board_free(kp_board *board) {
    free(board->slots);
    free(board->tallies);
}

/* Short, so that a group's fill one cache line. */
static uint32_t mark_of(kp_ticket ticket) {
    return (uint32_t)(ticket >> NUMBER_SHIFT);
}

/* Before an old one could pass for the present job's. */
static void age_marks(kp_board *board, kp_ticket ticket) {
    for (tally *t = board->tallies; t < board->tallies + board->tree->count; t++)
        for (int child = 0; child < KP_FAN; child++)
            atomic_store_explicit(&t->emptied[child], mark_of(ticket) - 1, memory_order_relaxed);
}

kp_ticket kp_board_post(kp_board *board, uint64_t number, kp_range_fn *fn, void *job, kp_idx count,
                        bool stays_in_nodes) {
    kp_idx most = (kp_idx)board->tree->places * MOST_UNITS_IN_SLOT;
    kp_ticket ticket = number << NUMBER_SHIFT | (stays_in_nodes ? STAYS_IN_NODES : 0) |
                       (uint64_t)(count < most ? count : most);
    if (number % (1 << 30) == 0)
        age_marks(board, ticket);
    board->fn = fn;
    board->job = job;
    board->count = count;
    KP_ANNOUNCE(&board->ticket, ticket);
    return ticket;
}

unsigned kp_ticket_units(kp_ticket ticket) {
    return ticket & (STAYS_IN_NODES - 1);
}

bool kp_ticket_stays_in_nodes(kp_ticket ticket) {
    return ticket & STAYS_IN_NODES;
}

static unsigned first_unit(const kp_board *board, kp_ticket ticket, int place) {
    return kp_ticket_units(ticket) * (unsigned)place / (unsigned)board->tree->places;
}

/* Runs half of what is left of a slot, until none is. Returns how many units that was. */
static unsigned drain(kp_board *board, kp_ticket ticket, int place, bool from_front) {
    unsigned start = first_unit(board, ticket, place), units = first_unit(board, ticket, place + 1) - start,
             done = 0;
    if (!units)
        return 0;
    _Atomic uint64_t *claims = &board->slots[place].claims;
    uint64_t number = ticket >> NUMBER_SHIFT << NUMBER_SHIFT;
    for (uint64_t seen = atomic_load_explicit(claims, memory_order_relaxed);;) {
        int64_t age = (int64_t)(number - (seen >> NUMBER_SHIFT << NUMBER_SHIFT));
        unsigned next = age ? 0 : seen >> 8 & 0xff, end = age ? units : seen & 0xff;
        if (age < 0 || next == end)
            return done;
        unsigned taken = (end - next + 1) / 2, first = from_front ? next : end - taken;
        uint64_t left = number | (from_front ? (next + taken) << 8 | end : next << 8 | first);
        if (!atomic_compare_exchange_weak_explicit(claims, &seen, left, memory_order_relaxed,
                                                   memory_order_relaxed))
            continue;
        /* The job cannot end, so it cannot change, before these units are counted. */
        kp_idx all = kp_ticket_units(ticket);
        board->fn(board->job, kp_part_start(board->count, all, start + first),
                  kp_part_start(board->count, all, start + first + taken));
        done += taken;
        seen = left;
    }
}

/* Whoever finishes a group carries all of it to the parent, and leaves its count at 0 for the next job. */
static unsigned count_finished(kp_board *board, kp_ticket ticket, int index, unsigned units) {
    for (const kp_group *group; units && (group = &board->tree->groups[index])->parent >= 0;
         index = group->parent) {
        unsigned all =
            first_unit(board, ticket, group->end_place) - first_unit(board, ticket, group->first_place);
        atomic_uint *finished = &board->tallies[index].finished;
        if (units < all && atomic_fetch_add_explicit(finished, units, memory_order_acq_rel) + units < all)
            return 0;
        if (units < all)
            atomic_store_explicit(finished, 0, memory_order_relaxed);
        units = all;
    }
    return units;
}

unsigned kp_board_run_own(kp_board *board, kp_ticket ticket, int place) {
    return count_finished(board, ticket, board->tree->leaf_of[place], drain(board, ticket, place, true));
}

static unsigned empty_leaf(kp_board *board, kp_ticket ticket, int index, int thief) {
    const kp_group *leaf = &board->tree->groups[index];
    int size = leaf->end_place - leaf->first_place;
    unsigned done = 0;
    for (int step = 1; step <= size; step++)
        done += drain(board, ticket, leaf->first_place + (thief + step) % size, false);
    return count_finished(board, ticket, index, done);
}

/* Thieves start at different children, and each passes over what another has emptied. */
static unsigned empty_group(kp_board *board, kp_ticket ticket, int index, int thief) {
    const kp_group *group = &board->tree->groups[index];
    unsigned brought = group->children ? 0 : empty_leaf(board, ticket, index, thief);
    for (int step = 1; step <= group->children; step++) {
        int child = (thief + step) % group->children;
        if (atomic_load_explicit(&board->tallies[index].emptied[child], memory_order_relaxed) !=
                mark_of(ticket) &&
            atomic_load_explicit(&board->ticket, memory_order_relaxed) == ticket)
            brought += empty_group(board, ticket, group->first_child + child, thief);
    }
    if (group->parent >= 0) {
        _Atomic uint32_t *mark =
            &board->tallies[group->parent].emptied[index - board->tree->groups[group->parent].first_child];
        if (atomic_load_explicit(mark, memory_order_relaxed) != mark_of(ticket))
            atomic_store_explicit(mark, mark_of(ticket), memory_order_relaxed);
    }
    return brought;
}

unsigned kp_board_steal(kp_board *board, kp_ticket ticket, int place, bool stays_in_node) {
    const kp_group *groups = board->tree->groups;
    unsigned brought = 0;
    for (int index = board->tree->leaf_of[place];
         index >= 0 && !(stays_in_node && groups[index].node == KP_SEVERAL_NODES);
         index = groups[index].parent)
        brought += empty_group(board, ticket, index, place);
    return brought;
}
