// How long the module's lists are: what decides an inline capacity. The census shows each node to
// this once.
#pragma once

#include "classes.h"

#include "llvm/ADT/DenseMap.h"

// The use map of a metadata node has one of these names, by the version of LLVM.
namespace llvm {
class ReplaceableMetadataImpl;
class ReplaceableUses;
} // namespace llvm

namespace probe {

class Distributions {
public:
  void add(const Value &V) {
    if (isa<GlobalValue, Argument, BasicBlock, Instruction>(V))
      ++Uses[V.getNumUses()];
    if (const auto *I = dyn_cast<Instruction>(&V))
      ++InstructionOperands[I->getNumOperands()];
    if (const auto *Aggregate = dyn_cast<ConstantAggregate>(&V))
      ++ConstantKeys[Aggregate->getNumOperands()];
  }

  void addUnusedArguments(uint64_t Count) {
    if (Count)
      Uses[0] += Count;
  }

  void add(const Type &T) {
    if (const auto *Signature = dyn_cast<FunctionType>(&T))
      ++TypeKeys[Signature->getNumParams()];
    else if (const auto *Struct = dyn_cast<StructType>(&T); Struct && Struct->isLiteral())
      ++TypeKeys[Struct->getNumElements()];
  }

  void add(const Metadata &Node) {
    if (const auto *Wrapper = dyn_cast<ValueAsMetadata>(&Node))
      ++UseMaps[entries(*Wrapper)];
    else if (const auto *List = dyn_cast<DIArgList>(&Node))
      ++UseMaps[entries(*List)];
    else if (const auto *WithOperands = dyn_cast<MDNode>(&Node))
      ++NodeOperands[WithOperands->getNumOperands()];
    if (const auto *Tuple = dyn_cast<MDTuple>(&Node); Tuple && Tuple->isUniqued())
      ++TupleKeys[Tuple->getNumOperands()];
  }

  // The use map of a `DIAssignID` is private, so its entries are counted from the other end.
  void addReference(const Metadata *Node) {
    if (isa_and_nonnull<DIAssignID>(Node))
      ++AssignmentReferences[Node];
  }

  json::Array toJson() const {
    Histogram AllUseMaps = UseMaps;
    for (const auto &Entry : AssignmentReferences)
      ++AllUseMaps[Entry.second];
    return json::Array{toJson("uses per value", Uses),
                       toJson("operands per instruction", InstructionOperands),
                       toJson("operands per metadata node", NodeOperands),
                       toJson("entries per metadata use map", AllUseMaps),
                       toJson("elements per type key", TypeKeys),
                       toJson("elements per constant key", ConstantKeys),
                       toJson("elements per tuple key", TupleKeys)};
  }

private:
  // How many lists there are of each length.
  using Histogram = std::map<uint64_t, uint64_t>;

  Histogram Uses, InstructionOperands, NodeOperands, UseMaps, TypeKeys, ConstantKeys, TupleKeys;
  DenseMap<const Metadata *, uint64_t> AssignmentReferences;

  // The map is a private base class, to which only this kind of cast leads.
  template <class T> static uint64_t entries(const T &Node) {
    using UseMap = std::conditional_t<std::is_base_of_v<ReplaceableUses, T>, ReplaceableUses,
                                      ReplaceableMetadataImpl>;
    static_assert(std::is_base_of_v<UseMap, T>);
    return ((const UseMap &)Node).getNumUses();
  }

  static json::Value toJson(const char *Name, const Histogram &Lengths) {
    json::Array Bars;
    for (const auto &[Length, Count] : Lengths)
      Bars.push_back(json::Object{{"length", Length}, {"count", Count}});
    return json::Object{{"name", Name}, {"bars", std::move(Bars)}};
  }
};

} // namespace probe
