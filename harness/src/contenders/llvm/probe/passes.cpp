// Loads the modules and runs the pipeline in IRWEIGH_PASSES on each, set up as `opt` does it.
// Prints the heap figures and the ledger afterwards, and the heap's curve on the way.

#include "curve.h"
#include "weigh.h"

#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <sys/wait.h>

using namespace probe;

namespace {

// Passes crash on a module that is not valid. The verifier allocates, so it gets its own process.
void verify(const Loaded &Program) {
  pid_t Child = fork();
  if (Child == 0) {
    TheHeap.Recording = false;
    _exit(any_of(Program.Modules, [](const auto &M) { return verifyModule(*M, &errs()); }));
  }
  int Status;
  if (Child < 0 || waitpid(Child, &Status, 0) < 0)
    fail(Twine("cannot start the verifier: ") + strerror(errno));
  if (Status != 0)
    fail("the module does not pass LLVM's verifier, so no pass can run on it");
}

// Null if the module names no target, or one that this LLVM was built without.
std::unique_ptr<TargetMachine> machineFor(const Module &M) {
  std::string Cause;
  const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Cause);
  if (!Found)
    return nullptr;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(), /*CPU=*/"", /*Features=*/"", TargetOptions(), std::nullopt, std::nullopt,
      CodeGenOptLevel::None));
}

void followPasses(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerBeforeNonSkippedPassCallback(
      [](StringRef Pass, const auto &...) { TheCurve.enter(Pass); });
  Callbacks.registerAfterPassCallback([](const auto &...) { TheCurve.leave(); });
  Callbacks.registerAfterPassInvalidatedCallback([](const auto &...) { TheCurve.leave(); });
}

// The passes and their analyses are gone when this returns.
void run(StringRef Pipeline, Module &M, TargetMachine *Machine) {
  if (Machine && M.getDataLayoutStr().empty())
    M.setDataLayout(Machine->createDataLayout());
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  // Among these is the one that keeps passes away from `optnone` functions.
  StandardInstrumentations Standard(M.getContext(), /*DebugLogging=*/false);
  Standard.registerCallbacks(Callbacks, &Modules);
  followPasses(Callbacks);

  PassBuilder Builder(Machine, PipelineTuningOptions(), std::nullopt, &Callbacks);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  if (Error Fault = Builder.parsePassPipeline(Passes, Pipeline))
    fail("LLVM does not take the pipeline: " + toString(std::move(Fault)));
  Passes.run(M, Modules);
}

} // namespace

int main(int Argc, char **Argv) {
  fixAddresses(Argv);
  const char *Pipeline = getenv("IRWEIGH_PASSES");
  if (!Pipeline)
    fail("IRWEIGH_PASSES must hold a pipeline, such as default<O2>");
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::vector<Input> Inputs = prepare(Argc, Argv);
  // What a pass prints must not get into the answer.
  int Answer = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  TheHeap.AfterAllocation = [] { TheCurve.noteAllocation(); };
  TheHeap.Recording = true;
  TheCurve.enter("(load)");
  Loaded Program(Inputs);
  TheCurve.leave();
  verify(Program);

  TheCurve.enter("(set-up and clean-up)");
  bool HasTarget = true;
  for (const auto &M : Program.Modules) {
    std::unique_ptr<TargetMachine> Machine = machineFor(*M);
    HasTarget &= Machine != nullptr;
    run(Pipeline, *M, Machine.get());
  }
  TheCurve.leave();
  TheHeap.Recording = false;

  outs().flush();
  dup2(Answer, STDOUT_FILENO);
  json::Object Result = TheCurve.toJson();
  Result["has_target"] = HasTarget;
  json::Object After = weigh(Program, Inputs);
  After["pipeline"] = std::move(Result);
  finish(std::move(After));
}
