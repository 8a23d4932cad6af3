// The census's walk of attributes.
#pragma once

#include "census.h"

namespace probe {

inline void Census::visitAttributes(AttributeList List) {
  if (!isNew(List.getRawPointer()))
    return;
  Book.claim(List.getRawPointer(), ContextArena, Role::ContextArena);
  for (AttributeSet Set : List)
    visitAttributes(Set);
}

inline void Census::visitAttributes(AttributeSet Set) {
  if (!Book.claim(Set.begin(), Book.row("attributes", "AttributeSetNode"), Role::AttributeSet))
    return;
  for (Attribute Each : Set) {
    Book.claim(Each.getRawPointer(), ContextArena, Role::ContextArena);
    if (Each.isTypeAttribute())
      reach(Each.getValueAsType());
  }
}

} // namespace probe
