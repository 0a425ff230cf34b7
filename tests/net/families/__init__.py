"""A family writes one statement of a kind that users write, with its types, operators and constants drawn at random.

To widen the net, add a function to one of these files, and list it here."""

from ..body import Family
from . import atomics, control, floats, functions, integers, memory, records, vectors

# They need no loop of their own, so they are cheap to compile, and leave a body fit for vectors.
STRAIGHT: list[Family] = [
    integers.any_expression,
    integers.sum_of_products,
    integers.fixed_point,
    integers.packing,
    integers.unpacking,
    integers.several_words,
    integers.bit_logic,
    integers.flags,
    integers.signs,
    integers.division,
    integers.checked_range,
    integers.wide_shift,
    floats.any_expression,
    floats.selection,
    floats.chain,
    floats.library,
    floats.conversion,
    floats.constants,
    memory.in_place,
    memory.keep_the_best,
    memory.neighbours,
    records.pixels,
]
COMPOUND: list[Family] = [
    *[memory.row_copy] * 3,
    *[memory.row_total] * 3,
    *[memory.row_map] * 2,
    memory.private_array,
    memory.pointer_array,
    memory.bytes_moved,
    control.branches,
    control.loop,
    control.tree,
    control.knot,
    control.nest,
    control.gather_until,
    records.by_value,
    records.in_memory,
    records.punning,
    records.alignments,
    records.with_pointers,
    vectors.lanewise,
    vectors.shifts,
    atomics.totals,
    atomics.tally,
    atomics.last_to_finish,
    atomics.own_cell,
    functions.helper,
    functions.optional_output,
    functions.closure,
]
# For a thread that has all elements, and takes them in order. It also has all of a block's stack.
SERIAL: list[Family] = [memory.carried, memory.scatter, functions.scratch_table]
