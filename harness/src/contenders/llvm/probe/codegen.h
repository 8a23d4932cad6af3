// Compiles a module to an object file that is thrown away, as `llc -filetype=obj -disable-verify`
// does at its default level, -O2.
#pragma once

#include "arenas.h"
#include "curve.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

namespace probe {

// The options of `llc`, whose defaults are wanted.
inline codegen::RegisterCodeGenFlags CodeGenFlags;

class CodeGeneration {
public:
  // What `llc` does before it opens its input.
  static void prepare() {
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
    PassRegistry &Registry = *PassRegistry::getPassRegistry();
    initializeCore(Registry);
    initializeCodeGen(Registry);
    initializeScalarOpts(Registry);
    initializeTransformUtils(Registry);
    initializeVectorization(Registry);
  }

  void run(Module &M) {
    std::unique_ptr<TargetMachine> Machine = machineFor(M);
    if (M.getDataLayoutStr().empty())
      M.setDataLayout(Machine->createDataLayout());
    std::error_code Fault;
    raw_fd_ostream Output("/dev/null", Fault);
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(Machine->getTargetTriple()));
#if LLVM_VERSION_MAJOR >= 20
    auto *Info = new MachineModuleInfoWrapperPass(Machine.get());
#else
    auto *Info = new MachineModuleInfoWrapperPass(static_cast<LLVMTargetMachine *>(Machine.get()));
#endif
    if (Fault || Machine->addPassesToEmitFile(Passes, Output, nullptr, CodeGenFileType::ObjectFile,
                                              /*DisableVerify=*/true, Info))
      fail("LLVM cannot write an object file for " + Machine->getTargetTriple().str());

    Current = &M;
    Functions = &Info->getMMI();
    Running = nullptr;
    TheCurve.enter("(preparing code generation)");
    Passes.run(M);
    TheCurve.leave();
    Functions = nullptr;
    if (Info->getMMI().getContext().hadError())
      fail("code generation has failed");
  }

  // The pass manager of code generation has no callbacks. But it notes each pass for the message
  // of a crash, so this is called whenever the heap changes, and looks there.
  void followPass() {
    const Pass *Now = Functions ? innermostPass() : Running;
    if (Now == Running)
      return;
    Running = Now;
    TheCurve.leave();
    TheCurve.enter(Now ? Now->getPassName() : "(writing the object file)");
  }

  // The owners of arenas that have no block of their own, or no vtable to name them.
  std::vector<KnownObject> knownObjects() const {
    if (!Functions)
      return {};
    std::vector<KnownObject> Known = {{"MCContext", &Functions->getContext(), sizeof(MCContext)}};
    for (const Function &F : *Current)
      if (const MachineFunction *Code = Functions->getMachineFunction(F))
        Known.push_back({"MachineFunction", Code, sizeof(MachineFunction)});
    return Known;
  }

private:
  const Module *Current = nullptr;
  // Set while the passes run.
  const MachineModuleInfo *Functions = nullptr;
  const Pass *Running = nullptr;

  // An entry's members are private.
  struct Entry {
    const void *Vtable;
    const Entry *Next;
    const Pass *OfPass;
    const void *OnValue, *OnModule;
  };
  static_assert(sizeof(Entry) == sizeof(PassManagerPrettyStackEntry));

  static const Pass *innermostPass() {
    static const void *const OfPasses = [] {
      PassManagerPrettyStackEntry Example(nullptr);
      return *static_cast<const void *const volatile *>(static_cast<const void *>(&Example));
    }();
    for (auto *At = static_cast<const Entry *>(SavePrettyStackState()); At; At = At->Next)
      if (At->Vtable == OfPasses)
        return At->OfPass;
    return nullptr;
  }

  static std::unique_ptr<TargetMachine> machineFor(Module &M) {
    using Spelling = std::decay_t<decltype(M.getTargetTriple())>;
    if (Triple(M.getTargetTriple()).str().empty())
      M.setTargetTriple(Spelling(sys::getDefaultTargetTriple()));
    Triple Named(M.getTargetTriple());
    std::string Cause;
    const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Cause);
    if (!Found)
      fail("this LLVM cannot generate code for " + Named.str() + ": " + Cause);
    std::unique_ptr<TargetMachine> Machine(Found->createTargetMachine(
        M.getTargetTriple(), /*CPU=*/"", /*Features=*/"",
        codegen::InitTargetOptionsFromCodeGenFlags(Named), std::nullopt, M.getCodeModel(),
        CodeGenOptLevel::Default));
    if (!Machine)
      fail("this LLVM cannot generate code for " + Named.str());
    return Machine;
  }
};

} // namespace probe
