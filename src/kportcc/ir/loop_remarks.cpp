#include "loop_remarks.h"
#include "loop_remarks.hpp"
#include "unit.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace {

loop_listener *current_listener;
const void *current_context;

void tell(const Function &f, const DiagnosticLocation &where, unsigned lanes, const char *reason) {
    const std::string file = where.isValid() ? where.getRelativePath().str() : "";
    const loop_remark said{{file.c_str(), where.getLine(), 0}, name_of(wrap(&f)), lanes, reason};
    if (current_listener)
        current_listener(current_context, &said);
}

// By a part of the name that LLVM gives the remark.
constexpr std::pair<StringRef, const char *> advice[] = {
    {"CantReorderFPOps", "it adds floats in order; open its body with KP_FP_REASSOCIATE"},
    {"CantReorderMemOps", "its arrays may overlap; mark the pointers restrict"},
    {"CantIdentifyArrayBounds", "its arrays may overlap; mark the pointers restrict"},
    {"UnsafeDep", "an iteration may read what an earlier one wrote"},
    {"VectorizationNotBeneficial", "vectors would be no faster"},
    {"CantComputeNumberOfIterations", "its count is not known when it starts"},
    {"NonSimple", "it has an atomic or a volatile access"},
    {"NoCFGForSelect", "it has a branch that no mask can stand for"},
    {"CantVectorizeLibcall", "it has a call with no vector form"},
    {"EarlyExit", "it can end early"},
    {"Uncountable", "it can end early"},
    {"ValueUsedOutsideLoop", "each iteration needs a value from the one before"},
};

// Empty for a remark that is no refusal.
std::string reason_in(const DiagnosticInfoOptimizationBase &said) {
    for (const auto &[name, text] : advice)
        if (said.getRemarkName().contains(name))
            return text;
    const std::string message = said.getMsg();
    StringRef rest = message;
    if (said.getRemarkName().contains("Disabled") || !rest.consume_front("loop not vectorized: "))
        return "";
    return rest.take_until([](char c) { return c == '.' || c == '\n'; }).str();
}

unsigned lanes_in(const DiagnosticInfoOptimizationBase &said) {
    unsigned lanes = 0;
    for (const auto &argument : said.getArgs())
        if (said.isPassed() && argument.Key == "VectorizationFactor")
            to_integer(argument.Val, lanes);
    return lanes;
}

// LLVM places a refusal at the instruction to blame. The report needs one place for all copies of a loop.
class LoopStarts {
  public:
    DiagnosticLocation of(const DiagnosticInfoOptimizationBase &said) {
        const auto *remark = dyn_cast<DiagnosticInfoIROptimization>(&said);
        if (!remark || !remark->getCodeRegion())
            return said.getLocation();
        const Function &f = said.getFunction();
        const State now{&f, f.getBlockNumberEpoch(), f.getMaxBlockNumber()};
        if (std::exchange(known, now) != now)
            find_in(f);
        return starts.lookup(remark->getCodeRegion());
    }

  private:
    using State = std::tuple<const Function *, unsigned, unsigned>;
    State known;
    DenseMap<const BasicBlock *, DiagnosticLocation> starts;

    void find_in(const Function &f) {
        const LoopInfo loops{DominatorTree(const_cast<Function &>(f))};
        starts.clear();
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            const DiagnosticLocation start = written_start(loop->getLoopID());
            for (const BasicBlock *block : loop->blocks())
                starts[block] = start;
        }
    }

    // None for the loops of an entry, which are not the user's.
    static DiagnosticLocation written_start(const MDNode *options) {
        if (options)
            for (const Metadata *option : options->operands())
                if (const auto *place = dyn_cast<DILocation>(option))
                    return DebugLoc(place);
        return {};
    }
};

LoopStarts &loop_starts() {
    static LoopStarts starts;
    return starts;
}

class Listener : public DiagnosticHandler {
    std::unique_ptr<DiagnosticHandler> usual;

    static bool is_wanted(StringRef pass) {
        return current_listener && pass == "loop-vectorize";
    }

  public:
    explicit Listener(std::unique_ptr<DiagnosticHandler> before) : usual(std::move(before)) {}

    bool isAnalysisRemarkEnabled(StringRef pass) const override {
        return is_wanted(pass);
    }
    bool isMissedOptRemarkEnabled(StringRef pass) const override {
        return is_wanted(pass);
    }
    bool isPassedOptRemarkEnabled(StringRef pass) const override {
        return is_wanted(pass);
    }
    bool isAnyRemarkEnabled() const override {
        return current_listener;
    }

    bool handleDiagnostics(const DiagnosticInfo &any) override {
        const auto *said = dyn_cast<DiagnosticInfoOptimizationBase>(&any);
        if (!said || !said->isEnabled() || !said->isLocationAvailable())
            return usual->handleDiagnostics(any);
        const std::string reason = reason_in(*said);
        if (const unsigned lanes = lanes_in(*said); lanes || !reason.empty())
            tell(said->getFunction(), lanes ? said->getLocation() : loop_starts().of(*said), lanes,
                 reason.c_str());
        return true;
    }
};

} // namespace

void listen_for_loops(loop_listener *listener, const void *context) {
    static bool is_installed;
    LLVMContext &shared = *unwrap(ir_context());
    if (!std::exchange(is_installed, true))
        shared.setDiagnosticHandler(std::make_unique<Listener>(shared.getDiagnosticHandler()));
    loop_starts() = {};
    current_listener = listener;
    current_context = context;
}

void kport::report(const Loop &loop, unsigned lanes, const char *reason) {
    tell(*loop.getHeader()->getParent(), loop.getStartLoc(), lanes, reason);
}
