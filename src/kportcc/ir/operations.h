/* All that the passes know about the names in <kport/kernel>. */
#ifndef KPORTCC_OPERATIONS_H
#define KPORTCC_OPERATIONS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum operation {
    OP_NONE,
    /* Calls that only tell the analysis what a kernel uses. */
    OP_USES_BARRIER,
    OP_USES_FENCE,
    OP_USES_BLOCK_FENCE,
    OP_USES_WARP,
    OP_USES_MASKS,
    OP_USES_GRID,
    OP_USES_ATOMIC64,
    OP_USES_REPORT,
    OP_USES_RANK1,
    OP_USES_BOX,
    OP_USES_DYNAMIC_SHARED,
    OP_INDEX_ALONG,
    OP_EXTENT_ALONG,
    OP_WARP_SIZE,
    OP_LANE,
    OP_BALLOT,
    OP_SYNC_WARP,
    /* Questions and markers, which a pass answers or takes out. */
    OP_BIND,
    OP_OFFER,
    OP_CURRENT,
    OP_SITE,
    OP_FAIL,
    OP_INDEXED,
    OP_COUNTS_RUN,
    OP_IS_SINGLE_THREAD_BLOCK,
    OP_SUB_GROUP_SIZE,
    OP_SPLIT_BARRIER,
    OP_END_THREAD,
    OP_LANES_BALLOT,
    OP_LANES_SHUFFLE32,
    OP_LANES_SHUFFLE64,
    OP_LANES_SYNC,
    OP_LANES_ASSUMED,
    OP_ROW_AXIS,
    OP_JOINED_LENGTH,
    OP_MEET_BLOCK,
    OP_MEET_WARP,
    OP_PAUSE,
    OP_RESUME,
    OP_TAKES_ROUNDS,
    OP_LANES_MAY_END,
    OP_CHECK_MEETING,
    OP_CHECK_LANES,
    OP_CHECK_LANES_SYNC,
    OP_CHECK_EVERYONE,
    OP_CHECK_BLOCK_SCOPE,
    /* Helpers, of which a pass adds calls. */
    OP_GUARD_INDEX,
    OP_REPORT_FAILURE,
    OP_DYNAMIC_SHARED,
    OP_LET_OTHERS_RUN,
    OP_KEEP_IN_STEP,
    OP_CONVERGED_LANES,
    OP_FIRST_MASK,
    OP_LANES_THAT_COME,
    OP_SET_PRINTED,
    OP_PRINT,
    OP_MOVE,
    OP_FILL,
    OP_WIDEN_HALF,
    OP_WIDEN_BFLOAT,
    OP_NARROW_HALF,
    OP_NARROW_BFLOAT,
    OP_STICKY_OF_DOUBLE,
    OP_STICKY_OF_INTEGER,
    OP_OPEN_UPDATES,
    OP_UPDATE_LATE,
    OP_UPDATE_ROW,
    OP_MIND_UPDATES,
    OP_SETTLE_UPDATES,
    OPERATIONS
} operation;

typedef struct operation_facts {
    const char *symbol;
    uint32_t uses;       /* the KP_USES_ and KP_FEATURE_ bits of a kernel that reaches it */
    bool threads_talk;   /* `restrict` no longer holds for such a kernel */
    bool has_masks;      /* its lanes may be only some of the warp's */
    bool is_for_image;   /* a pass for each image may add calls of it */
    bool stays_in_entry; /* the passes after inlining look for it in entries only */
} operation_facts;

/* The operation that a function is, or that an instruction calls. */
operation operation_of(LLVMValueRef function);
operation operation_called(LLVMValueRef instruction);
const operation_facts *facts_of(operation op);
/* NULL if the module lacks it. */
LLVMValueRef function_for(LLVMModuleRef module, operation op);
void erase_operation(LLVMModuleRef module, operation op);

/* The start of a function's name gives its role. The rest names the kernel, or the function that it mends. */
typedef enum role {
    ROLE_SIMPLE_ENTRY,
    ROLE_GENERAL_ENTRY,
    ROLE_FIBER,       /* one thread of a block, on a CPU */
    ROLE_TO_SPLIT,    /* the same, for the splitter */
    ROLE_SPLIT_BLOCK, /* what that is inlined into */
    ROLE_FLAT_BLOCK,  /* for the splitter too: the blocks of any other launch */
    ROLE_ATOMIC,
    ROLE_SHUFFLE,
    ROLE_MEND,
    ROLE_SELDOM, /* it is not inlined */
    ROLE_DETAIL, /* any that a source may not name */
    ROLE_KPORT,  /* any of kport's */
} role;

bool has_role(LLVMValueRef function, role r);
/* Whether the runtime calls it. */
bool is_entry(LLVMValueRef function);
/* An entry, or a function that the barrier pass makes into part of one. */
bool is_outermost(LLVMValueRef function);
/* Code of kport's that sets its variables, divides by extents of a launch, and casts floats that fit. */
bool needs_no_guards(LLVMValueRef function);
const char *symbol_in_role(role r, const char *subject);
const char *subject_of(LLVMValueRef function, role r);

/* For functions of ROLE_ATOMIC. Calls of the second kind leave the same in any order. */
bool is_adding_atomic(LLVMValueRef function);
bool is_subtracting_atomic(LLVMValueRef function);
bool is_commuting_atomic(LLVMValueRef function);
/* The same for those that hand out numbers, that compare and swap, and that can open a lock. */
bool is_counting_atomic(LLVMValueRef function);
bool is_swapping_atomic(LLVMValueRef function);
bool is_clearing_atomic(LLVMValueRef function);

/* The arguments of a function of ROLE_SHUFFLE, and its ways as <kport/kernel/warp.h> numbers them. */
enum { SHUFFLE_MASK = 2, SHUFFLE_FROM, SHUFFLE_VALUE, SHUFFLE_LANE, SHUFFLE_WIDTH };
enum { FROM_INDEX, FROM_BELOW, FROM_ABOVE, FROM_XOR, SHUFFLE_WAYS };

/* The storage of a KP_SHARED, on any target. */
bool is_shared_array(LLVMValueRef global);
/* What a symbol needs for that. */
const char *as_shared_array(const char *symbol);
/* A shared array that bind_variables() is to place. */
bool is_host_shared_array(LLVMValueRef global);
/* A function of <math.h> that the host's libm has. */
bool is_host_math(LLVMValueRef function);
/* The name of a variable or a function, without what clang, LLVM or KP_SHARED added. */
const char *source_name(LLVMValueRef value);

#ifdef __cplusplus
}
#endif
#endif
