// Writes one iteration of the vector loop. What crosses from block to block goes through variables, which
// LLVM then keeps in registers.
#ifndef KPORTCC_LANES_WRITER_HPP
#define KPORTCC_LANES_WRITER_HPP

#include "body.hpp"

namespace kport {

// The most elements from one struct to the next, of those that move by whole vectors.
constexpr int64_t most_fields = 4;

// fields.cpp: those of a group that move together, from the lowest on.
struct Piece {
    Group fields;
    unsigned step; // elements from struct to struct, or 0 if each lane moves its own
};
std::vector<Piece> pieces_of(Group group, Shape place, bool is_masked, const Machine &machine);

// rows.cpp: how an address comes from its narrowest index with lanes. What is added to all lanes comes last,
// so that an inner loop takes no vector apart anew.
struct Indexing {
    llvm::Value *index;
    llvm::SmallVector<llvm::Instruction *> steps; // from the address down
    int64_t scale = 1;                            // in bytes, or 0 if it is not known

    Indexing(const Shapes &shapes, llvm::Value *pointer);
};
// Where no stride is known, or its guess has failed.
bool goes_by_rows(const Shapes &shapes, const llvm::Instruction &access);

inline bool is_plain_access(const llvm::Instruction &i) {
    return llvm::isa<llvm::LoadInst, llvm::StoreInst>(i) && !i.isVolatile() && !i.isAtomic();
}

inline int64_t size_of(const llvm::Instruction &access) {
    return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

// In a vector, other types lie closer than in an array.
inline bool packs_plainly(llvm::Type *type) {
    return type->isPointerTy() ||
           (type->getScalarSizeInBits() >= 8 && llvm::isPowerOf2_32(type->getScalarSizeInBits()));
}

class Writer {
  public:
    using Value = llvm::Value;
    using BasicBlock = llvm::BasicBlock;
    using Instruction = llvm::Instruction;
    // Null where every lane is on. Code under a mask runs only if some lane is on, unless it is harmless.
    using Mask = Value *;

    Writer(const Shapes &analysed, const Independence &tests, BasicBlock *retreat);

    // control.cpp
    // `iterations_left` is null if each lane has one.
    void write_body(Value *iterations_left);
    // Whether the body gets one copy for whole vectors, and one for what is left. Asked once.
    bool makes_room_for_two();

    // atomics.cpp: these go before and after all vectors.
    void open_totals();
    void close_totals();

    // values.cpp
    void define(const Value *original, Value *first_lane);
    Value *lane_of(Value *original, unsigned lane);

    llvm::IRBuilder<> b;

  private:
    using Code = llvm::function_ref<void()>;
    using Values = llvm::SmallVector<Value *, 4>;
    using Formula = llvm::function_ref<Value *()>;

    // A value with a stride has `first`. One that varies has `all`. A guess has all three.
    struct Lanes {
        Value *first = nullptr, *holds = nullptr, *all = nullptr;
    };
    // The lanes that take an edge are those of `mask`, if `is_taken`.
    struct Edge {
        Mask mask;
        Value *is_taken;
    };
    // The lanes that have come to a block. `everyone` stands for all lanes, or for the parent's where lanes
    // come all or none.
    struct Gate {
        llvm::AllocaInst *everyone = nullptr, *some = nullptr;
    };

    const Shapes &shapes;
    const Flow &flow;
    const Machine machine;
    const unsigned width;
    const Independence &independence;
    BasicBlock *scalar_loop;
    llvm::Function &function;
    llvm::Type *mask_type;
    size_t room_for_copies;
    bool has_two_bodies = false;
    bool is_in_rare_copy = false; // the one for when some lanes are off, of code that has both
    llvm::DenseMap<const Value *, Lanes> values;
    llvm::DenseMap<const llvm::PHINode *, Lanes> variables;
    llvm::DenseMap<const BasicBlock *, Gate> gates;
    llvm::DenseMap<std::pair<llvm::Type *, unsigned>, llvm::AllocaInst *> scratch;
    unsigned scratch_in_use = 0;
    llvm::MapVector<llvm::CallInst *, llvm::AllocaInst *> totals;

    // masks.cpp
    llvm::VectorType *wide(llvm::Type *type) const;
    llvm::AllocaInst *new_variable(llvm::Type *type, const llvm::Twine &name = "");
    BasicBlock *new_block(const llvm::Twine &name);
    // Its blocks are NAME, NAME.not and NAME.end.
    void branch(const llvm::Twine &name, Value *condition, Code yes, Code no = nullptr,
                bool is_likely = false);
    Value *choose(const llvm::Twine &name, Value *likely, Formula yes, Formula no);
    Mask first_lanes(Value *count);
    Mask narrow(Mask mask, Value *tests);
    Value *booleans(Mask mask) const;
    Value *bits(Mask mask);
    Value *any(Mask mask);
    Value *all(Mask mask);
    Value *blend(Mask mask, Value *on, Value *off);
    Value *first_on(Mask mask);
    Value *last_on(Mask mask);

    // control.cpp
    std::string label(const BasicBlock *block) const;
    void close_gate(BasicBlock *block);
    void enter(BasicBlock *block, Mask mask);
    void write_masked(BasicBlock *block, Value *everyone, Mask some, bool may_be_empty,
                      llvm::function_ref<void(Mask)> write);
    void write_gated(BasicBlock *block, bool may_be_empty, llvm::function_ref<void(Mask)> write);
    bool is_harmless(BasicBlock *block) const;
    void write_tree(BasicBlock *block, Mask mask);
    void write_loop(BasicBlock *head, Mask mask);
    void write_block(BasicBlock *block, Mask mask);
    void write_edges(Instruction &end, Mask mask);
    void bring_values(BasicBlock *from, BasicBlock *to, Mask mask);
    void take_edge(BasicBlock *to, Edge edge);

    // values.cpp
    void name_lanes(const Value &original);
    Value *first(Value *original);
    Value *holds(Value *original);
    Value *vector(Value *original);
    Value *afresh(Value *original, unsigned depth = 8);
    Instruction *copy(const Instruction &i, llvm::function_ref<Value *(Value *)> operand);
    void write(Instruction &i, Mask mask);
    void write_strided(Instruction &i, Mask mask);
    Value *widen(Instruction &i, llvm::function_ref<Value *(Value *)> operand);
    Value *divide(Instruction &i, Mask mask);

    // memory.cpp
    void write_access(Instruction &access, Mask mask);
    Value *access_strided(Instruction &access, Mask mask);
    Value *access_unless_full(Instruction &access, Mask mask);
    Value *access_row(Instruction &access, Mask mask, bool is_backwards);
    Value *load_within_page(Instruction &load, Mask mask);
    void write_group(const Group &group, Instruction &access, Mask mask);
    Value *access_alone(Instruction &access, Shape place, Mask mask);

    // own_loops.cpp
    void write_own_loop(BasicBlock *head, Mask mask);

    // rows.cpp
    Value *address_from(const Indexing &way, Value *index);
    Value *access_by_rows(Instruction &access, Mask mask, Formula otherwise);

    // fields.cpp
    Values move_fields(const Group &group, const Field &anchor, Shape place, Mask mask);
    unsigned lanes_in_register(const Instruction &access) const;
    Value *mask_of_structs(const Piece &piece, Mask mask, unsigned start, unsigned count);
    Values load_structs(const Piece &piece, Value *start, Mask mask);
    Values store_structs(const Piece &piece, Value *start, const Values &lanes, Mask mask);
    Value *repeat_for_the_off(Value *lanes, Mask mask, bool is_store);
    Values addresses_of(Value *pointer, Shape place, Mask mask, bool is_store);
    Values load_each(const Piece &piece, const Values &addresses);
    Values store_each(const Piece &piece, const Values &addresses, const Values &lanes);

    // watch.cpp
    Value *overlaps(Value *addresses, int64_t bytes, Range written);
    void retreat_if(Value *condition);
    void watch_row(Instruction &load, Value *start, int64_t bytes);
    Value *low_half(Value *original);
    void watch_lanes(const Group &loads, Mask mask);

    // atomics.cpp
    Value *make_once(llvm::CallInst &atomic, Value *operand);
    Value *running_sums(Value *terms);
    Value *update_row(llvm::CallInst &atomic, Mask mask);
    Value *write_atomic(llvm::CallInst &atomic, Mask mask);

    // calls.cpp
    Value *prefetch_row(llvm::CallInst &call);
    Value *write_call(llvm::CallInst &call, Mask mask);
    Value *call_intrinsic(llvm::CallInst &call, llvm::function_ref<Value *(Value *)> operand);
    Value *call_variant(llvm::CallInst &call, Mask mask);
    Value *shuffle(llvm::CallInst &call, Mask mask);
    llvm::AllocaInst *lane_array(llvm::Type *type);
    Value *cell(llvm::AllocaInst *array, Value *lane);
    // `write` gets the lane's number, and a way to its own value of each input.
    void for_each_lane_on(llvm::ArrayRef<Value *> inputs, Mask mask,
                          llvm::function_ref<void(Value *, llvm::function_ref<Value *(Value *)>)> write);
    Value *lane_by_lane(Instruction &i, Mask mask);
};

// values.cpp: what an operation that keeps a stride gives in the first lane.
llvm::Value *first_lane_of(llvm::IRBuilder<> &b, const Shapes &shapes, llvm::Instruction &i,
                           llvm::function_ref<llvm::Value *(llvm::Value *)> first);

// calls.cpp: whether the call has a form for whole vectors.
bool has_vector_form(const llvm::CallInst &call, unsigned width);
// These only tell the optimiser, or the cache, about one iteration.
bool is_hint(const llvm::Instruction &i);

} // namespace kport

#endif
