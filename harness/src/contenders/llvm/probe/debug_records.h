// The census's walk of debug records.
#pragma once

#include "census.h"

namespace probe {

// Later versions of LLVM have an accessor in place of the public member.
template <class I> auto markerOf(const I &Holder, int) -> decltype(Holder.getDbgMarker()) {
  return Holder.getDbgMarker();
}
template <class I> auto markerOf(const I &Holder, long) { return Holder.DebugMarker; }

inline void Census::visitRecords(const Instruction &I) {
  if (const auto *Marker = markerOf(I, 0))
    Book.claim(Marker, Book.row("debug_records", "DbgMarker"));
  for (const DbgRecord &Record : I.getDbgRecordRange())
    visitRecord(Record);
}

inline void Census::visitRecord(const DbgRecord &Record) {
  reach(Record.getDebugLoc().getAsMDNode());
  if (const auto *Label = dyn_cast<DbgLabelRecord>(&Record)) {
    Book.claim(Label, Book.row("debug_records", "DbgLabelRecord"));
    reach(Label->getRawLabel());
  } else if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record)) {
    Book.claim(Variable, Book.row("debug_records", "DbgVariableRecord"));
    reach(Variable->getRawLocation());
    reach(Variable->getRawVariable());
    reach(Variable->getRawExpression());
    if (Variable->isDbgAssign()) {
      reach(Variable->getRawAddress());
      reach(Variable->getRawAssignID());
      reach(Variable->getRawAddressExpression());
    }
  }
}

} // namespace probe
