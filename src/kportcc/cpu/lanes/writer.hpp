// Writes one iteration of the vector loop. What crosses from block to block goes through variables, which
// LLVM then keeps in registers.
#ifndef KPORTCC_LANES_WRITER_HPP
#define KPORTCC_LANES_WRITER_HPP

#include "body.hpp"

namespace kport {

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

    // values.cpp
    void define(const Value *original, Value *first_lane);
    Value *lane_of(Value *original, unsigned lane);

    llvm::IRBuilder<> b;

  private:
    using Code = llvm::function_ref<void()>;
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
    bool is_in_rare_copy = false; // the one for when some lanes are off, of code that has both
    llvm::DenseMap<const Value *, Lanes> values;
    llvm::DenseMap<const llvm::PHINode *, Lanes> variables;
    llvm::DenseMap<const BasicBlock *, Gate> gates;
    llvm::DenseMap<std::pair<llvm::Type *, unsigned>, llvm::AllocaInst *> scratch;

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
    Value *test_slope(Instruction &i, Slope slope, Value *&result);
    Value *widen(Instruction &i, llvm::function_ref<Value *(Value *)> operand);
    Value *divide(Instruction &i, Mask mask);

    // memory.cpp
    void write_access(Instruction &access, Mask mask);
    Value *access_strided(Instruction &access, Mask mask);
    Value *access_unless_full(Instruction &access, Mask mask);
    Value *access_row(Instruction &access, Mask mask, bool is_backwards);
    Value *load_every(Instruction &load, unsigned step);
    Value *access_scattered(Instruction &access, Mask mask);

    // watch.cpp
    Value *overlaps(Value *addresses, int64_t bytes, Range written);
    void retreat_if(Value *condition);
    void watch_row(Instruction &load, Value *start, int64_t bytes);
    Value *low_half(Value *original);
    void watch_lanes(Instruction &load, Mask mask);

    // calls.cpp
    Value *write_call(llvm::CallInst &call, Mask mask);
    Value *call_variant(llvm::CallInst &call, Mask mask);
    Value *shuffle(llvm::CallInst &call, Mask mask);
    Value *lane_by_lane(Instruction &i, Mask mask);
};

// vector_loop.cpp
// `start + steps * stride`, for integers or pointers, and for one lane or all.
llvm::Value *advance(llvm::IRBuilder<> &b, llvm::Value *start, llvm::Value *steps, int64_t stride);
// Options that have LLVM leave a loop as it is.
llvm::MDNode *finished_loop(llvm::LLVMContext &context);

// calls.cpp: whether the call has a form for whole vectors.
bool has_vector_form(const llvm::CallInst &call, unsigned width);
// These only tell the optimiser about one iteration.
bool is_hint(const llvm::Instruction &i);

} // namespace kport

#endif
