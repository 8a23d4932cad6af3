// What an instruction refers to beside its operands.
#pragma once

#include "census.h"

namespace probe {

inline void Census::visitDetails(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    reach(Call->getFunctionType());
    visitAttributes(Call->getAttributes());
  } else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    reach(Address->getSourceElementType());
  } else if (const auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    reach(Alloca->getAllocatedType());
  } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    reach(Shuffle->getShuffleMaskForBitcode());
  } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    for (const auto &Case : Switch->cases())
      reach(Case.getCaseValue());
  }
}

} // namespace probe
