// Makes a launch fail where C++ would abort, which a GPU cannot. mark_failures() turns each call that would
// end the program into OP_FAIL. With report_failures(), a function that may fail takes the address of a
// number, which it sets before it returns. Each caller then returns too, up to the OP_OFFER, which reports
// it.
// Expects: any IR for the first. The second expects pointers resolved, and no OP_CURRENT, which needs the
// offers.
// Leaves: no OP_FAIL and no OP_OFFER. kp_detail_report_failure() says what the number holds.
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/parameters.hpp"
#include "kportcc/ir/unit.hpp"
#include "passes.h"

extern "C" {
#include "kportcc/front/frontend.h"
}

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace kport;

namespace {

const char reason_attribute[] = "kport-reason";
constexpr unsigned text_bits = 20, longest_text = 255;

std::string text_or(const Value *pointer, StringRef otherwise) {
    StringRef text;
    return (getConstantStringInfo(pointer->stripPointerCasts(), text) ? text : otherwise).str();
}

// Empty unless the call ends the program.
std::string reason_of(const CallInst &call) {
    const StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
    if (name == "__assert_fail")
        return text_or(call.getArgOperand(0), "an assertion");
    if (name.starts_with("_ZSt21__glibcxx_assert_fail"))
        return call.arg_size() == 4 ? text_or(call.getArgOperand(3), "an assertion") : "an assertion";
    if (name == "abort" || name == "llvm.trap" || name == "_ZSt9terminatev")
        return "no abort()";
    const std::string full = name.starts_with("_ZSt") && name.contains("__throw_") ? demangle(name) : "";
    StringRef thrown = StringRef(full).split('(').first;
    thrown.consume_back("_fmt");
    return thrown.consume_front("std::__throw_") ? ("no std::" + thrown).str() : "";
}

void add_failure(IRBuilder<> &b, StringRef reason) {
    FunctionCallee fail =
        b.GetInsertBlock()->getModule()->getOrInsertFunction(facts_of(OP_FAIL)->symbol, b.getVoidTy());
    CallInst *call = b.CreateCall(fail);
    for (const Attribute::AttrKind kind :
         {Attribute::NoReturn, Attribute::NoUnwind, Attribute::NoMerge, Attribute::Cold})
        call->addFnAttr(kind);
    call->addFnAttr(Attribute::get(b.getContext(), reason_attribute, reason));
}

void return_anything(IRBuilder<> &b) {
    Type *type = b.getCurrentFunctionReturnType();
    b.CreateRet(type->isVoidTy() ? nullptr : Constant::getNullValue(type));
}

// Gives a declared function a body that fails, or a variable zeros.
void define_as_failure(LLVMValueRef global) {
    auto *object = unwrap<GlobalObject>(global);
    if (!object->isDeclaration())
        return;
    object->setLinkage(GlobalValue::InternalLinkage);
    if (auto *variable = dyn_cast<GlobalVariable>(object)) {
        variable->setInitializer(Constant::getNullValue(variable->getValueType()));
        return;
    }
    // A declaration's debug information is not valid for a definition.
    cast<Function>(object)->setSubprogram(nullptr);
    IRBuilder<> b(BasicBlock::Create(object->getContext(), "", cast<Function>(object)));
    add_failure(b, "no call of " + demangle(object->getName()));
    b.CreateUnreachable();
}

class Carrier {
  public:
    Carrier(Module &whole, const options &given) : module(whole), o(given) {}

    void run(Function &fail) {
        SmallVector<CallInst *> calls;
        for (User *user : fail.users())
            calls.push_back(cast<CallInst>(user));
        const Extension extension = add_parameter_for(
            fail, PointerType::get(module.getContext(), module.getDataLayout().getAllocaAddrSpace()),
            [&](CallInst &call) { return make_slot(call); });
        for (CallInst *call : calls)
            set_failure(*call);
        for (CallInst *call : extension.inner_calls)
            pass_on(*call);
        SmallVector<CallInst *> reports;
        for (CallInst *call : extension.offered_calls)
            reports.push_back(report(*call));
        Constant *all = IRBuilder<>(module.getContext())
                            .CreateGlobalString(
                                texts, "", module.getDataLayout().getDefaultGlobalsAddressSpace(), &module);
        for (CallInst *call : reports)
            call->setArgOperand(1, ConstantExpr::getPointerCast(all, call->getArgOperand(1)->getType()));
    }

  private:
    Module &module;
    const options &o;
    StringMap<bool> library_files;
    // An offset of 0 stands for none, and for a text that found no room.
    std::string texts{"?\0", 2};
    StringMap<uint64_t> offsets;

    uint64_t offset_of(StringRef text) {
        const auto [known, is_new] = offsets.try_emplace(text, texts.size() >> text_bits ? 0 : texts.size());
        if (is_new && known->second)
            texts += text.take_front(longest_text).str() + '\0';
        return known->second;
    }

    // The innermost of the user's lines, or 0.
    uint64_t place_of(const Instruction &i) {
        for (const DILocation *at = i.getDebugLoc(); at; at = at->getInlinedAt()) {
            SmallString<256> file(at->getFilename());
            sys::path::make_absolute(at->getDirectory(), file);
            const auto [known, is_new] = library_files.try_emplace(file);
            if (is_new)
                known->second = is_library_file(&o, file.c_str());
            if (!known->second && at->getLine())
                return offset_of(sys::path::filename(file)) << text_bits | uint64_t{at->getLine()}
                                                                               << 2 * text_bits;
        }
        return 0;
    }

    static Value *make_slot(CallInst &call) {
        IRBuilder<> b(&call.getFunction()->getEntryBlock().front());
        return b.CreateAlloca(b.getInt64Ty());
    }

    void set_failure(CallInst &call) {
        BasicBlock *block = call.getParent();
        IRBuilder<> b(&call);
        const uint64_t failure =
            offset_of(call.getFnAttr(reason_attribute).getValueAsString()) | place_of(call);
        b.CreateStore(b.getInt64(failure ? failure : 1), last_parameter(*block->getParent()));
        changeToUnreachable(&call);
        block->getTerminator()->eraseFromParent();
        b.SetInsertPoint(block);
        return_anything(b);
    }

    // Leaves the builder where the call has failed, and returns the number.
    static Value *test_after(IRBuilder<> &b, CallInst &call) {
        Value *slot = call.getArgOperand(call.arg_size() - 1);
        // With this the optimiser sees, once the call is inlined, which ways out of it have failed.
        b.CreateStore(b.getInt64(0), slot);
        call.removeFnAttr(Attribute::NoReturn);
        b.SetInsertPoint(call.getNextNode());
        b.SetCurrentDebugLocation(call.getDebugLoc());
        Value *failure = b.CreateLoad(b.getInt64Ty(), slot);
        b.SetInsertPoint(SplitBlockAndInsertIfThen(b.CreateIsNotNull(failure), b.GetInsertPoint(), false));
        return failure;
    }

    void pass_on(CallInst &call) {
        IRBuilder<> b(&call);
        Value *failure = test_after(b, call);
        BasicBlock *block = b.GetInsertBlock();
        block->getTerminator()->eraseFromParent();
        b.SetInsertPoint(block);
        if (const uint64_t place = place_of(call))
            b.CreateStore(b.CreateSelect(b.CreateIsNull(b.CreateLShr(failure, text_bits)),
                                         b.CreateOr(failure, place), failure),
                          last_parameter(*block->getParent()));
        return_anything(b);
    }

    CallInst *report(CallInst &call) {
        Value *acc = offer_before(call)->getArgOperand(0);
        IRBuilder<> b(&call);
        Value *failure = test_after(b, call);
        return call_operation(b, OP_REPORT_FAILURE, {acc, acc, failure});
    }
};

} // namespace

void mark_failures(LLVMModuleRef module) {
    for (CallInst *call : all<CallInst>(module))
        if (const std::string reason = reason_of(*call); !reason.empty()) {
            IRBuilder<> b(call);
            add_failure(b, reason);
            call->eraseFromParent();
        }
}

void report_failures(unit *u) {
    Module &module = *unwrap(u->module);
    const Function *current = function_for(&module, OP_CURRENT);
    EXPECT(are_pointers_resolved(u->module));
    EXPECT(!current || current->use_empty());
    FOR_EACH(symbol, u->program->dead_symbols)
        if (LLVMValueRef global = find_global(u->module, *symbol))
            define_as_failure(global);
    if (Function *fail = function_for(&module, OP_FAIL))
        Carrier(module, u->program->options).run(*fail);
    erase_operation(u->module, OP_OFFER);
}
