// The classes of debug records. `classes.h` includes this in its midst.
#pragma once

#include "llvm/IR/DebugProgramInstruction.h"

namespace probe {

inline std::vector<Class> classesOfRecords() {
  return {PROBE_CLASS(DbgMarker), PROBE_CLASS(DbgVariableRecord), PROBE_CLASS(DbgLabelRecord)};
}

} // namespace probe
