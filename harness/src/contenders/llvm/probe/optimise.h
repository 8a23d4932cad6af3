// Runs a pipeline of passes on a module, set up as `opt` does it.
#pragma once

#include "curve.h"

#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"

namespace probe {

// Null if the module names no target, or one that this LLVM was built without.
inline std::unique_ptr<TargetMachine> machineFor(const Module &M) {
  std::string Cause;
  const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Cause);
  if (!Found)
    return nullptr;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(), /*CPU=*/"", /*Features=*/"", TargetOptions(), std::nullopt, std::nullopt,
      CodeGenOptLevel::None));
}

inline void followPasses(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerBeforeNonSkippedPassCallback(
      [](StringRef Pass, const auto &...) { TheCurve.enter(Pass); });
  Callbacks.registerAfterPassCallback([](const auto &...) { TheCurve.leave(); });
  Callbacks.registerAfterPassInvalidatedCallback([](const auto &...) { TheCurve.leave(); });
}

// Returns whether LLVM has the module's target. The passes and their analyses are gone by then.
inline bool optimise(StringRef Pipeline, Module &M) {
  std::unique_ptr<TargetMachine> Owner = machineFor(M);
  TargetMachine *Machine = Owner.get();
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
  return Machine != nullptr;
}

} // namespace probe
