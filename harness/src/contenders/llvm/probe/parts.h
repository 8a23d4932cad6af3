// The parts of the ledger that can be left out. LLVM's interface changes, so irweigh compiles the
// probe again without a part that has an error. Its blocks then go to other rows, or to none.
#pragma once

#include "census.h"

#ifndef PROBE_WITHOUT_ATTRIBUTES
#include "attributes.h"
#else
inline void probe::Census::visitAttributes(AttributeList) {}
#endif

#ifndef PROBE_WITHOUT_DEBUG_RECORDS
#include "debug_records.h"
#else
inline void probe::Census::visitRecords(const Instruction &) {}
#endif

#ifndef PROBE_WITHOUT_INFERENCE
#include "inference.h"
#else
namespace probe {
inline void infer(Ledger &, const LLVMContext &) {}
} // namespace probe
#endif

#ifndef PROBE_WITHOUT_INSTRUCTIONS
#include "instructions.h"
#else
inline void probe::Census::visitDetails(const Instruction &) {}
#endif

#ifndef PROBE_WITHOUT_METADATA
#include "metadata.h"
#else
inline void probe::Census::visitMetadata(const Metadata &) {}
#endif

#ifndef PROBE_WITHOUT_TYPES
#include "types.h"
#else
inline void probe::Census::visitType(const Type &) {}
#endif
