// The `walk` workload: each instruction's opcode, and the kind of each operand's value.
#pragma once

#include "load.h"
#include "segments.h"

namespace probe {

// Its segments are whole functions.
class Walk {
public:
  explicit Walk(const Loaded &Program) {
    for (const auto &M : Program.Modules)
      for (const Function &F : *M) {
        if (Starts.empty() || Instructions.back() >= SegmentOperations) {
          Starts.push_back(Functions.size());
          Instructions.push_back(0);
        }
        Functions.push_back(&F);
        for (const BasicBlock &Block : F)
          Instructions.back() += Block.size();
      }
    Starts.push_back(Functions.size());
  }

  static constexpr bool CanBeSampled = false;
  uint64_t operations(size_t Segment) const { return Instructions[Segment]; }
  size_t segments() const { return Starts.size() - 1; }

  uint64_t run(size_t Segment) const {
    return sum(Segment, [](const Instruction &I) {
      uint64_t Sum = I.getOpcode();
      for (const Value *Operand : I.operand_values())
        Sum += Operand->getValueID();
      return Sum;
    });
  }

  // Reads the same in loops of its own, so that the branch predictor does not learn the timed ones.
  void warm(size_t Segment) const {
    Checksum = sum(Segment, [](const Instruction &I) {
      unsigned Most = I.getOpcode();
      for (const Value *Operand : I.operand_values())
        Most = std::max(Most, Operand->getValueID());
      return Most;
    });
  }

private:
  std::vector<const Function *> Functions;
  // Where each segment starts among the functions, and where the last one ends.
  std::vector<size_t> Starts;
  // Of each segment.
  std::vector<uint64_t> Instructions;

  template <class Visitor> [[gnu::noinline]] uint64_t sum(size_t Segment, Visitor Visit) const {
    uint64_t Sum = 0;
    for (size_t At = Starts[Segment]; At < Starts[Segment + 1]; ++At)
      for (const BasicBlock &Block : *Functions[At])
        for (const Instruction &I : Block)
          Sum += Visit(I);
    return Sum;
  }
};

} // namespace probe
