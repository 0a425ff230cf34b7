/* What reaches further than a GPU lets it: a pointer to a thread's local, and an atomic at block scope. */
#include "checker.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A block's fibers take turns on one stack, so the address alone does not tell whose local it is. */
static bool points_into_stack(const kp_worker *worker, const void *word) {
    const kp_stack *stack = kp_fibers_stack(worker->fibers);
    uintptr_t value;
    memcpy(&value, word, sizeof value);
    return (uintptr_t)stack->top - value <= stack->bytes;
}

void kp_note_locals(kp_worker *worker, const kp_site *site, const void *address, const void *written,
                    size_t bytes) {
    kp_checker *checker = worker->checker;
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *))
        if (points_into_stack(worker, (const char *)written + at))
            checker->escapes[checker->escape_count++ % KP_REMEMBERED_ESCAPES] =
                (kp_escape){(const char *)address + at, site, checker->block_number, checker->thread};
}

static const kp_escape *last_escape_to(const kp_checker *checker, const void *address) {
    for (size_t age = 1; age <= checker->escape_count && age <= KP_REMEMBERED_ESCAPES; age++) {
        const kp_escape *escape = &checker->escapes[(checker->escape_count - age) % KP_REMEMBERED_ESCAPES];
        if (escape->address == address)
            return escape;
    }
    return NULL;
}

bool kp_holds_no_foreign_local(kp_worker *worker, const kp_site *site, const void *address, size_t bytes) {
    const kp_checker *checker = worker->checker;
    for (const char *word = address; word + sizeof(void *) <= (const char *)address + bytes;
         word += sizeof(void *)) {
        const kp_escape *escape = points_into_stack(worker, word) ? last_escape_to(checker, word) : NULL;
        if (!escape || (escape->thread == checker->thread && escape->block == checker->block_number))
            continue;
        kp_vec owner = kp_thread_position(worker, escape->thread);
        kp_find(worker, KP_FINDING_POINTER, site,
                "reads a pointer to a local variable of thread " KP_VEC_FORMAT
                "%s, which stored it at %s; only its own "
                "thread can reach a local, so put the variable in shared memory",
                KP_VEC_PARTS(owner), escape->block == checker->block_number ? "" : " of another block",
                escape->site->place);
        return false;
    }
    return true;
}

/* The lowest block that has done an atomic at block scope on a word of device memory. */
typedef struct claim {
    const void *address;
    kp_idx block;
    uint32_t thread;
    const kp_site *site;
} claim;

static int compare(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const claim *)left)->address, b = (uintptr_t)((const claim *)right)->address;
    return (a > b) - (a < b);
}

/* Returns the claim of the higher block, if two blocks have one. */
static claim stake(kp_worker *worker, claim own) {
    kp_checked_launch *launch = worker->job->checked;
    claim loser = {0}, *fresh = malloc(sizeof *fresh);
    pthread_mutex_lock(&launch->lock);
    claim **held = fresh ? (*fresh = own, (claim **)tsearch(fresh, &launch->claims, compare)) : NULL;
    bool is_kept = held && *held == fresh;
    if (!held) {
        atomic_store(&worker->job->lacked_memory, true);
    } else if ((*held)->block < own.block) {
        loser = own;
    } else if ((*held)->block > own.block) {
        loser = **held;
        **held = own;
    }
    pthread_mutex_unlock(&launch->lock);
    if (!is_kept)
        free(fresh);
    return loser;
}

void kp_check_block_scope(kp_worker *worker, const kp_site *site, const void *address) {
    kp_checker *checker = worker->checker;
    /* A fence or a grid barrier may have handed the word over. */
    if (checker->has_fenced || worker->job->barrier)
        return;
    claim loser = stake(worker, (claim){address, checker->block_number, checker->thread, site});
    if (loser.site)
        kp_find_for(worker, loser.block, loser.thread, KP_FINDING_SCOPE, loser.site,
                    "does an atomic with KP_SCOPE_BLOCK on a word of device memory that a lower block does "
                    "one on too; "
                    "between blocks it is not atomic, so use KP_SCOPE_DEVICE");
}
