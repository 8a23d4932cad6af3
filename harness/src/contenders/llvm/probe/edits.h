// The workloads that edit, as the variants do them. Each leaves the module as it was.
#pragma once

#include "load.h"

#include "llvm/IR/Instructions.h"

#include <map>

namespace probe {

// Clones every instruction, and erases the clone.
inline void cloneInstructions(const Loaded &Program) {
  Program.forEachInstruction([](const Instruction &I) { I.clone()->deleteValue(); });
}

// Moves the uses of every variable, function and instruction to a stand-in and back.
class ReplaceUses {
public:
  explicit ReplaceUses(const Loaded &Program) {
    for (const auto &M : Program.Modules)
      for (GlobalVariable &Variable : M->globals())
        add(Variable);
    for (const auto &M : Program.Modules)
      for (Function &F : *M) {
        add(F);
        for (BasicBlock &Block : F)
          for (Instruction &I : Block)
            add(I);
      }
  }

  uint64_t moves() const { return Moves; }

  void run() const {
    for (auto [Original, StandIn] : Pairs) {
      Original->replaceAllUsesWith(StandIn);
      StandIn->replaceAllUsesWith(Original);
    }
  }

private:
  std::vector<std::pair<Value *, Value *>> Pairs;
  // One for each type and class, in no block and no module.
  std::map<std::pair<Type *, unsigned>, std::shared_ptr<Value>> StandIns;
  uint64_t Moves = 0;

  void add(Value &V) {
    if (V.use_empty())
      return;
    Moves += 2 * uint64_t(V.getNumUses());
    unsigned Class = isa<Instruction>(V) ? unsigned(Value::InstructionVal) : V.getValueID();
    std::shared_ptr<Value> &StandIn = StandIns[{V.getType(), Class}];
    if (!StandIn)
      StandIn = makeStandIn(V);
    Pairs.emplace_back(&V, StandIn.get());
  }

  // `Value` has no virtual destructor, but a shared pointer remembers the class that it was given.
  static std::shared_ptr<Value> makeStandIn(Value &V) {
    constexpr auto External = GlobalValue::ExternalLinkage;
    if (auto *F = dyn_cast<Function>(&V))
      return std::shared_ptr<Function>(
          Function::Create(F->getFunctionType(), External, F->getAddressSpace()));
    if (auto *Variable = dyn_cast<GlobalVariable>(&V))
      return std::shared_ptr<GlobalVariable>(
          new GlobalVariable(Variable->getValueType(), /*isConstant=*/false, External, nullptr, "",
                             GlobalValue::NotThreadLocal, Variable->getAddressSpace()));
    // Unlike a phi, an argument can have any type, a token too.
    return std::make_shared<Argument>(V.getType());
  }
};

} // namespace probe
