#ifndef KPORTCC_QUIRKS_SLOW_PASSES_HPP
#define KPORTCC_QUIRKS_SLOW_PASSES_HPP

#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

#include <set>

namespace kport {

// While it lives, the back end leaves out the passes that would take too long over a function of the module.
class SlowPassGate : public llvm::OptPassGate {
  public:
    explicit SlowPassGate(llvm::Module &module);
    SlowPassGate(const SlowPassGate &) = delete;
    SlowPassGate &operator=(const SlowPassGate &) = delete;
    ~SlowPassGate() override;

    bool shouldRunPass(llvm::StringRef pass, llvm::StringRef code) const override;
    bool isEnabled() const override;

  private:
    llvm::LLVMContext &context;
    llvm::OptPassGate &usual;
    std::set<std::pair<llvm::StringRef, std::string>> left_out;
};

} // namespace kport

#endif
