extern "C" {
#include "clang.h"
#include "kportcc/base/inputs.h"
}

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

using namespace clang;

namespace {

class ClockWatch : public PPCallbacks {
    void MacroExpands(const Token &name, const MacroDefinition &, SourceRange, const MacroArgs *) override {
        const StringRef word = name.getIdentifierInfo()->getName();
        if (word == "__DATE__" || word == "__TIME__" || word == "__TIMESTAMP__")
            ask(ASK_TIME_IN_SOURCE, "");
    }
};

template <class Action> class Watched : public Action {
    bool BeginSourceFileAction(CompilerInstance &compiler) override {
        compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatch>());
        return Action::BeginSourceFileAction(compiler);
    }
};

// Null once it has said what is wrong with the command.
std::shared_ptr<CompilerInvocation> invocation_of(ArrayRef<const char *> command) {
    const auto files = llvm::vfs::getRealFileSystem();
    const auto wishes = CreateAndPopulateDiagOpts(command);
    // The compiler itself says which of these it does not know.
    wishes->Warnings.clear();
    const auto diagnostics = CompilerInstance::createDiagnostics(*files, *wishes);
    driver::Driver driver(command[0], llvm::sys::getDefaultTargetTriple(), *diagnostics, "clang", files);
    const std::unique_ptr<driver::Compilation> steps(driver.BuildCompilation(command));
    if (!steps || diagnostics->hasErrorOccurred() || steps->getJobs().empty())
        return nullptr;
    auto invocation = std::make_shared<CompilerInvocation>();
    const ArrayRef<const char *> arguments = steps->getJobs().begin()->getArguments();
    return CompilerInvocation::CreateFromArgs(*invocation, arguments.drop_front(), *diagnostics, command[0])
               ? invocation
               : nullptr;
}

} // namespace

void run_clang(const char *const *command, size_t count) {
    noteBottomOfStack();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmParsers();
    const auto invocation = invocation_of({command, count});
    if (!invocation)
        _Exit(1);
    CompilerInstance compiler(invocation);
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics();
    Watched<EmitLLVMAction> as_text;
    Watched<EmitBCAction> as_bitcode;
    const bool wants_text = invocation->getFrontendOpts().ProgramAction == frontend::EmitLLVM;
    const bool has_worked =
        compiler.ExecuteAction(wants_text ? static_cast<FrontendAction &>(as_text) : as_bitcode);
    _Exit(!has_worked);
}

void list_search_folders(const char *const *command, size_t count,
                         void (*take)(const char *folder, void *data), void *data) {
    if (const auto invocation = invocation_of({command, count}))
        for (const auto &entry : invocation->getHeaderSearchOpts().UserEntries)
            if (entry.Group == frontend::System || entry.Group == frontend::ExternCSystem ||
                entry.Group == frontend::CXXSystem)
                take(entry.Path.c_str(), data);
}
