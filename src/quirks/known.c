#include "known.h"
#include "kportcc/base/expect.h"
#include "tool/tool.h"

#include <string.h>

typedef struct quirk {
    const char *name;
    bool is_off;
} quirk;

static quirk quirks[] = {
    {.name = "chosen_pointers"},
    {.name = "constant_casts"},
    {.name = "deep_functions"},
    {.name = "dropped_orders"},
    {.name = "first_members"},
    {.name = "flat_volatiles"},
    {.name = "hidden_joins"},
    {.name = "joined_cases"},
    {.name = "long_fills"},
    {.name = "lost_warps"},
    {.name = "masked_loads"},
    {.name = "misaligned_accesses"},
    {.name = "ors_with_ones"},
    {.name = "paired_entries"},
    {.name = "plain_accesses"},
    {.name = "pointer_tables"},
    {.name = "restarts"},
    {.name = "skipped_barriers"},
    {.name = "stale_ids"},
    {.name = "switches"},
    {.name = "undefined_padding"},
    {.name = "unnamed_memory"},
    {.name = "widened_truncations"},
};

static quirk *find_quirk(const char *name) {
    for (quirk *q = quirks; q < quirks + COUNT(quirks); q++)
        if (!strcmp(q->name, name))
            return q;
    return NULL;
}

bool quirk_is_on(const char *name) {
    const quirk *known = find_quirk(name);
    EXPECT(known);
    return !known->is_off;
}

void turn_off_quirk(const char *name) {
    quirk *known = find_quirk(name);
    if (!known)
        die("'%s' is not a quirk", name);
    known->is_off = true;
}

void print_quirks(void) {
    for (const quirk *q = quirks; q < quirks + COUNT(quirks); q++)
        puts(q->name);
}
