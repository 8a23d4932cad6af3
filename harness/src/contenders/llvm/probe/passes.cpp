// Loads the modules, runs the pipeline in IRWEIGH_PASSES on each, and generates code if
// IRWEIGH_CODEGEN is set. It prints two lines: the ledger afterwards with the heap's curve on the
// way, and the ledger at the peak.

#include "child.h"
#include "optimise.h"
#include "peak.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"

#ifndef PROBE_WITHOUT_CODEGEN
#include "codegen.h"
#else
namespace probe {
struct CodeGeneration {
  static void prepare() { fail("the probe's code generation does not compile with this LLVM"); }
  void run(Module &) {}
  void followPass() {}
  std::vector<KnownObject> knownObjects() const { return {}; }
};
} // namespace probe
#endif

namespace probe {
namespace {

// A walk of an IR that is halfway through a change may not end.
constexpr unsigned LongestWalkInSeconds = 300;

StringRef Pipeline;
bool WantsCode;
std::vector<Input> Inputs;
std::optional<Loaded> Program;
CodeGeneration Code;
uint64_t FirstOfCodeGeneration = UINT64_MAX;
Lifetimes Lives;
Stacks AllStacks;
Child WholeRun, RunToPeak;

// Passes crash on a module that is not valid. The verifier allocates, so it gets its own process.
void verify() {
  bool IsValid = Child().run([] {
    TheHeap.Recording = false;
    _exit(any_of(Program->Modules, [](const auto &M) { return verifyModule(*M, &errs()); }));
  });
  if (!IsValid)
    fail("the module does not pass LLVM's verifier, so no pass can run on it");
}

void load() {
  TheHeap.Recording = true;
  TheCurve.enter("(load)");
  Program.emplace(Inputs);
  TheCurve.leave();
}

// Returns whether the passes knew each module's target.
bool compile() {
  TheCurve.enter("(set-up and clean-up)");
  bool HasTarget = true;
  for (const auto &M : Program->Modules) {
    if (!Pipeline.empty())
      HasTarget &= optimise(Pipeline, *M);
    if (WantsCode) {
      FirstOfCodeGeneration = std::min(FirstOfCodeGeneration, TheHeap.Calls + 1);
      Code.run(*M);
    }
  }
  TheCurve.leave();
  TheHeap.Recording = false;
  return HasTarget;
}

void runWhole() {
  TheHeap.AfterAllocation = [](LiveBlock &) {
    Code.followPass();
    TheCurve.noteAllocation();
    Lives.noteAllocation();
  };
  TheHeap.BeforeFree = [](const LiveBlock &Block) {
    Code.followPass();
    Lives.noteFree(Block);
  };
  load();
  Lives.noteLoad();
  verify();
  bool HasTarget = compile();
  Lives.noteEnd();

  json::Object Curve = TheCurve.toJson();
  Curve["has_target"] = HasTarget;
  json::Object After = weigh(*Program, Inputs, FirstOfCodeGeneration);
  After["pipeline"] = std::move(Curve);
  WholeRun.answer(std::move(After));
}

// The peak falls within an allocation, where the IR may be halfway through a change. If that trips
// its walk, all blocks go to their sites.
[[noreturn]] void answerAtPeak() {
  bool HasWalked = Child().run([] {
    alarm(LongestWalkInSeconds);
    RunToPeak.answer(weighPeak(&*Program, Code.knownObjects(), Lives, AllStacks, Inputs));
  });
  if (HasWalked)
    _exit(0);
  RunToPeak.answer(weighPeak(nullptr, {}, Lives, AllStacks, Inputs));
}

void runToPeak() {
  TheHeap.AfterAllocation = [](LiveBlock &Block) {
    // Nearly all that the load leaves is the IR.
    bool IsIR = Lives.isOfLoad(Block) && (!Lives.peaksInLoad() || Lives.outlivesPasses(Block));
    if (Lives.isLiveAtPeak(Block) && !IsIR)
      Block.Stack = AllStacks.record();
    if (TheHeap.Calls < Lives.peak())
      return;
    TheHeap.Recording = false;
    // A module can be walked only once it is whole.
    if (Lives.peaksInLoad())
      TheHeap.FreesNothing = true;
    else
      answerAtPeak();
  };
  load();
  if (Lives.peaksInLoad())
    answerAtPeak();
  compile();
  fail("LLVM did not repeat its allocations, so its peak was not reached again");
}

} // namespace
} // namespace probe

int main(int Argc, char **Argv) {
  using namespace probe;
  fixAddresses(Argv);
  Pipeline = getenv("IRWEIGH_PASSES");
  WantsCode = !StringRef(getenv("IRWEIGH_CODEGEN")).empty();
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  if (WantsCode)
    CodeGeneration::prepare();
  Inputs = prepare(Argc, Argv);
  // What a pass prints must not get into the answer.
  raw_fd_ostream Answer(dup(STDOUT_FILENO), /*shouldClose=*/false);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  // Both must start from the same heap, so nothing is allocated between them.
  if (!WholeRun.run(runWhole))
    WholeRun.failAlike();
  if (!RunToPeak.run(runToPeak))
    RunToPeak.failAlike();
  Answer << WholeRun.printed() << RunToPeak.printed();
  Answer.flush();
  _exit(0);
}
