// The census's walk of metadata.
#pragma once

#include "census.h"

namespace probe {

inline void Census::visitMetadata(const Metadata &Node) {
  Lengths.add(Node);
  const char *Name = classOfMetadata(Node.getMetadataID()).Name;
  if (const auto *String = dyn_cast<MDString>(&Node)) {
    uint64_t Bytes = sizeof(StringMapEntry<MDString>) + String->getLength() + 1;
    return carve(String, Bytes, Book.row("names", Name, {"metadata"}), StringArena,
                 Role::StringArena);
  }
  Row &Owner = Book.row("metadata", Name, {"metadata"});
  // These kinds can be replaced at any time, so each keeps a map of who refers to it.
  if (isa<ValueAsMetadata, DIArgList, DIAssignID>(Node))
    Owner.Owned = &UseMaps;
  if (const auto *Wrapper = dyn_cast<ValueAsMetadata>(&Node)) {
    Book.claim(Wrapper, Owner, Role::ValueAsMetadata);
    reach(Wrapper->getValue());
  } else if (const auto *List = dyn_cast<DIArgList>(&Node)) {
    Book.claim(List, Owner, Role::UniquedNode);
    Book.claim(List->getArgs().data(), Book.row("metadata", "long operand lists of metadata"));
    for (const Metadata *Operand : List->getArgs())
      reach(Operand);
  } else if (const auto *Tuple = dyn_cast<MDNode>(&Node)) {
    Book.claim(Tuple, Owner, Tuple->isDistinct() ? Role::DistinctNode : Role::UniquedNode);
    bool LieApart =
        Book.claim(Tuple->op_begin(), Book.row("metadata", "long operand lists of metadata"));
    Owner.Operands = Owner.Operands.value_or(0) + (LieApart ? 0 : Tuple->getNumOperands());
    for (const MDOperand &Operand : Tuple->operands())
      reach(Operand.get());
    if (const auto *Expression = dyn_cast<DIExpression>(Tuple))
      Book.claim(Expression->getElements().data(), Book.row("metadata", "DIExpression elements"));
  }
}

} // namespace probe
