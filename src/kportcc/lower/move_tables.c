/* Moves the constants that an image cannot hold to the end of the module's globals, where the runtime
 * fills in the addresses. On a GPU those are the large ones, and all that hold an address. On the host
 * they are those that lead to a device variable, or to another that moves. Whatever one of them points to
 * moves too.
 * Expects: the device variables laid out, in the order of their offsets.
 * Leaves: the IR as it was. The unit has the tables' content, and the program counts them among its
 * variables. */
#include "kportcc/ir/constants.h"
#include "kportcc/ir/unit.h"
#include "lower.h"

#include <string.h>

enum { MOST_BYTES_IN_IMAGE = 16 << 10, MOST_ALIGNMENT_IN_IMAGE = 16 };

static bool is_table(const program *p, LLVMValueRef global) {
    return LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global) && !LLVMIsDeclaration(global) &&
           !find_variable(p, global);
}

static bool is_beyond_gpus(LLVMValueRef table) {
    return size_of_global(table) > MOST_BYTES_IN_IMAGE || globals_in(table).count ||
           LLVMGetAlignment(table) > MOST_ALIGNMENT_IN_IMAGE;
}

static bool holds(values list, LLVMValueRef global) {
    FOR_EACH(item, list)
        if (*item == global)
            return true;
    return false;
}

static bool points_to_any(LLVMValueRef table, values residents) {
    values named = globals_in(table);
    FOR_EACH(global, named)
        if (holds(residents, *global))
            return true;
    return false;
}

/* The device variables, and then the tables that move. */
static values find_residents(const program *p, LLVMModuleRef module, target_family family) {
    values entries = {0}, residents = {0};
    FOR_FUNCTIONS(f, module)
        if (is_entry(f))
            PUSH(entries, f);
    FOR_GLOBALS(g, module)
        if (find_variable(p, g))
            PUSH(residents, g);
    values used = reached_from_all(entries);
    for (size_t known = SIZE_MAX; known != residents.count;) {
        known = residents.count;
        FOR_EACH(global, used)
            if (is_table(p, *global) &&
                (is_host(family) ? points_to_any(*global, residents) : is_beyond_gpus(*global)))
                PUSH(residents, *global);
        residents = reached_from_all(residents);
    }
    return residents;
}

static uint64_t place_table(program *p, LLVMValueRef table, uint64_t end) {
    unsigned alignment =
        LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(LLVMGetGlobalParent(table)), table);
    variable v = {.spec = {.name = text_of("%s", name_of(table)), .size = size_of_global(table)}};
    v.symbol = v.spec.name;
    /* With a byte between them, the end of one table is not the start of the next. */
    v.spec.offset = kp_align_up(end + 1, alignment);
    if (alignment > KP_ALLOC_ALIGNMENT || v.spec.offset + v.spec.size > KP_BLOB_MAX_VARIABLE_BYTES)
        error_at(
            p->kernels.items->place,
            "with '%s', the tables and device variables take over 1 GiB, or are aligned to over %d bytes",
            source_name(table), KP_ALLOC_ALIGNMENT);
    PUSH(p->variables, v);
    return v.spec.offset + v.spec.size;
}

void move_tables(unit *u) {
    program *p = u->program;
    uint64_t start = 0;
    FOR_EACH(v, p->variables) {
        EXPECT(v->spec.offset >= start);
        start = v->spec.offset + v->spec.size;
    }
    values residents = find_residents(p, u->module, u->family);
    uint64_t end = start;
    FOR_EACH(global, residents) {
        if (is_table(p, *global))
            end = place_table(p, *global, end);
        else if (!find_variable(p, *global)) /* the analysis sees only this machine's side of an #ifdef */
            error_at(p->kernels.items->place,
                     "on %s a table holds the address of '%s', which lives on the host; make that const, or "
                     "KP_DEVICE_GLOBAL",
                     family_name(u->family), source_name(*global));
    }
    stop_on_errors();

    unsigned char *content = allocate(end - start, 1);
    LIST(kp_blob_address) addresses = {0};
    FOR_EACH(global, residents) {
        const kp_blob_variable *spec = &find_variable(p, *global)->spec;
        if (LLVMIsNull(LLVMGetInitializer(*global)))
            continue;
        constant_bytes initial = initial_bytes(*global);
        if (initial.is_unknown)
            error_at(p->kernels.items->place, "'%s' must start as numbers and whole addresses",
                     source_name(*global));
        if (spec->offset > start)
            memcpy(content + (spec->offset - start), initial.bytes, spec->size);
        FOR_EACH(a, initial.addresses)
            PUSH(addresses, (kp_blob_address){spec->offset + a->at,
                                              find_variable(p, a->global)->spec.offset + a->offset});
    }
    stop_on_errors();
    u->tables = (kp_blob_tables){start, end - start, content, addresses.count, addresses.items};
}
