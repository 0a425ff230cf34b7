/* Every access to memory is checked and counted here. */
#include "card.h"

#include <inttypes.h>

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

static bool holds(const region *r, uint64_t address) {
    return address - r->start < r->bytes;
}

static region find_region(grid *g, uint64_t address) {
    const region own[] = {{(uintptr_t)g->params, round_up(g->kernel->param_bytes, 16), CONSTANT_REGION},
                          {(uintptr_t)g->dispatch_packet, sizeof g->dispatch_packet, CONSTANT_REGION},
                          g->kernel->own_memory[0],
                          g->kernel->own_memory[1]};
    for (size_t i = 0; i < LENGTH(g->recent); i++)
        if (holds(&g->recent[i], address))
            return g->recent[i];
    for (size_t i = 0; i < LENGTH(own); i++)
        if (holds(&own[i], address))
            return own[i];
    region found;
    if (!g->find_region(g, address, &found))
        fault(BAD_ADDRESS, "no live allocation holds the address %#" PRIx64, address);
    return g->recent[g->recent_count++ % LENGTH(g->recent)] = found;
}

static void check_region(const region *r, const memory_access *a, uint64_t address) {
    uint64_t end = r->start + r->bytes;
    if (address + a->bytes > (a->may_overrun ? round_up(end, a->bytes) : end))
        fault(BAD_ADDRESS, "%u bytes at offset %" PRIu64 " overrun an allocation of %" PRIu64, a->bytes,
              address - r->start, r->bytes);
    if (a->writes && r->kind == CONSTANT_REGION)
        fault(BAD_ADDRESS, "a write to constant memory");
    if (a->needs_own_memory && r->kind == HOST_REGION)
        fault(BAD_ADDRESS, "an atomic that PCIe does not carry, on memory of the host's");
}

/* Adds a value to a small set that mostly grows in order. */
static unsigned add_once(uint64_t *set, unsigned count, uint64_t *highest, uint64_t value) {
    for (unsigned i = count; value <= *highest && i--;)
        if (set[i] == value)
            return count;
    *highest = value > *highest ? value : *highest;
    set[count] = value;
    return count + 1;
}

static void count_global(grid *g, const memory_access *a, const uint64_t *addresses, uint64_t mask) {
    uint64_t sectors[2 * MOST_LANES], highest = 0;
    unsigned count = 0;
    FOR_LANES(lane, mask)
        for (uint64_t sector = addresses[lane] / SECTOR_BYTES;
             sector * SECTOR_BYTES < addresses[lane] + a->bytes; sector++)
            count = add_once(sectors, count, &highest, sector);
    for (int side = !a->reads; side <= a->writes; side++) {
        g->counts.bytes[side] += (uint64_t)__builtin_popcountll(mask) * a->bytes;
        g->counts.sectors[side] += count;
    }
}

/* A pass serves 128 bytes' worth of lanes, and one word of each bank to any number of them. */
static void count_shared(grid *g, const memory_access *a, const uint64_t *addresses, uint64_t mask) {
    unsigned width = a->bytes > 2 * BANK_BYTES ? 4 : a->bytes > BANK_BYTES ? 2 : 1, group = BANKS / width;
    for (unsigned first = 0; first < MOST_LANES && mask >> first; first += group) {
        uint64_t words[BANKS], highest = 0;
        unsigned char in_bank[BANKS] = {0};
        unsigned count = 0, passes = 1;
        FOR_LANES(lane, mask & low_bits(group) << first)
            count = add_once(words, count, &highest, (uint32_t)addresses[lane] / BANK_BYTES / width);
        for (unsigned i = 0; i < count; i++)
            if (++in_bank[words[i] & (group - 1)] > passes)
                passes++;
        g->counts.bank_conflicts += passes - 1;
    }
}

static unsigned char *within(unsigned char *start, uint64_t size, uint64_t offset, const memory_access *a,
                             const char *what) {
    if (offset >= size || a->bytes > size - offset)
        fault(BAD_ADDRESS, "%u bytes at offset %" PRId64 " are outside the %" PRIu64 " bytes of %s", a->bytes,
              (int64_t)offset, size, what);
    return start + offset;
}

void locate(warp *w, const memory_access *a, const uint64_t *addresses, uint64_t mask, unsigned char **out) {
    const uint32_t stack_bytes = w->grid->kernel->stack_bytes;
    uint64_t global_lanes = 0, shared_lanes = 0;
    region last = {0};
    FOR_LANES(lane, mask) {
        uint64_t address = addresses[lane], window = address & ~(uint64_t)UINT32_MAX;
        space in = a->space;
        if (in == GENERIC_SPACE && (window == SHARED_WINDOW || window == PRIVATE_WINDOW)) {
            in = window == SHARED_WINDOW ? SHARED_SPACE : PRIVATE_SPACE;
            address -= window;
        }
        if (address & (a->alignment - 1))
            fault(MISALIGNED, "the address %#" PRIx64 " is misaligned for %u bytes", address, a->alignment);
        if (in == SHARED_SPACE) {
            out[lane] = within(w->block->shared, w->block->shared_bytes, address, a, "shared memory");
            shared_lanes |= UINT64_C(1) << lane;
        } else if (in == PRIVATE_SPACE) {
            if (a->reads && a->writes)
                fault(BAD_ADDRESS, "an atomic on the stack");
            out[lane] = within(w->stacks + lane * stack_bytes, stack_bytes, address, a, "stack");
        } else {
            if (!holds(&last, address))
                last = find_region(w->grid, address);
            check_region(&last, a, address);
            out[lane] = (unsigned char *)address;
            global_lanes |= (uint64_t)(last.kind != CONSTANT_REGION) << lane;
        }
    }
    if (global_lanes)
        count_global(w->grid, a, addresses, global_lanes);
    if (shared_lanes)
        count_shared(w->grid, a, addresses, shared_lanes);
}
