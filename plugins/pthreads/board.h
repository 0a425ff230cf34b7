/* A board holds one job at a time, for the pool's members to take from.
 *
 * A job is cut into units, and those are dealt to one slot for each place. A member takes from the front of
 * its own slot, then from the back of the others in its group, then from ever wider groups. So a launcher
 * finishes what a sleeping or preempted worker has not begun, and waits only for units that are running.
 * Finished units are counted up the same tree. */
#ifndef KP_PTHREADS_BOARD_H
#define KP_PTHREADS_BOARD_H

#include "cpu/spin.h"
#include "cpu/team.h"
#include "tree.h"

/* Names one job of a board. With an old one, a member that comes late can claim nothing. */
typedef uint64_t kp_ticket;

typedef struct kp_board {
    const kp_tree *tree;
    struct kp_slot *slots;
    struct kp_tally *tallies; /* by group */

    _Alignas(128) _Atomic kp_ticket ticket;
    kp_range_fn *fn;
    void *job;
    kp_idx count;
    atomic_uint bell; /* the pool's, here so that an idle worker watches one cache line */

    _Alignas(128) kp_progress finished; /* units that workers brought to the root, ever */
} kp_board;

/* False if there is no memory. kp_board_free() is due in any case. */
bool kp_board_init(kp_board *board, const kp_tree *tree);
void kp_board_free(kp_board *board);

/* The job before it must be over. `number` grows by one each time. */
kp_ticket kp_board_post(kp_board *board, uint64_t number, kp_range_fn *fn, void *job, kp_idx count,
                        bool stays_in_nodes);
unsigned kp_ticket_units(kp_ticket ticket);
bool kp_ticket_stays_in_nodes(kp_ticket ticket);

/* These run units, and return how many they brought to the root, which may include those of others. */
unsigned kp_board_run_own(kp_board *board, kp_ticket ticket, int place);
unsigned kp_board_steal(kp_board *board, kp_ticket ticket, int place, bool stays_in_node);

#endif
