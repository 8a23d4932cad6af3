// The census's walk of types.
#pragma once

#include "census.h"

namespace probe {

inline void Census::visitType(const Type &T) {
  Lengths.add(T);
  Class Kind = classOfType(T.getTypeID());
  // Arrays and vectors hold their element type inside the node.
  uint64_t Trailing = isa<ArrayType, VectorType>(T) ? 0 : T.getNumContainedTypes() * sizeof(Type *);
  carve(&T, Kind.Size + Trailing, Book.row("types", Kind.Name, {"type"}), ContextArena,
        Role::ContextArena);
  if (const auto *Struct = dyn_cast<StructType>(&T); Struct && Struct->hasName())
    Book.claim(Struct->getName().data(), Book.row("names", "type names"));
  for (const Type *Part : T.subtypes())
    reach(Part);
}

} // namespace probe
