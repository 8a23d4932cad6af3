// Claims the block of everything that LLVM's public interface leads to. It changes nothing in the
// module, so that every recorded block stays live.
#pragma once

#include "classes.h"
#include "ledger.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/ValueSymbolTable.h"

#ifndef PROBE_WITHOUT_DISTRIBUTIONS
#include "distributions.h"
#else
namespace probe {
struct Distributions {
  template <class Node> void add(const Node &) {}
  void addUnusedArguments(uint64_t) {}
  void addReference(const Metadata *) {}
  json::Array toJson() const { return {}; }
};
} // namespace probe
#endif

namespace probe {

class Census {
public:
  uint64_t Values = 0;
  Distributions Lengths;

  explicit Census(Ledger &Book) : Book(Book) {}

  void visit(const Module &M) {
    Book.claim(&M, Book.row("other", "Module"));
    Book.claim(&M.getValueSymbolTable(), SymbolTables);
    for (const auto &Entry : M.getComdatSymbolTable())
      Book.claim(&Entry, Book.row("other", "Comdat"));
    for (const NamedMDNode &Named : M.named_metadata()) {
      Book.claim(&Named, Book.row("metadata", "NamedMDNode"));
      for (const MDNode *Node : Named.operands())
        reach(Node);
    }
    for (const GlobalValue &Global : M.global_values())
      visitGlobal(Global);
    // Chains of metadata and of constants can be far deeper than the stack.
    while (!PendingValues.empty() || !PendingMetadata.empty() || !PendingTypes.empty())
      if (!PendingValues.empty())
        visitShared(*PendingValues.pop_back_val());
      else if (!PendingMetadata.empty())
        visitMetadata(*PendingMetadata.pop_back_val());
      else
        visitType(*PendingTypes.pop_back_val());
  }

private:
  Ledger &Book;
  Row &Uses = Book.row("uses", "Use", {"use"});
  Row &SymbolTables = Book.row("names", "ValueSymbolTable");
  Row &ContextArena = Book.row("types", "arena of types and attributes");
  Row &StringArena = Book.row("names", "arena of metadata strings");
  Row &UseMaps = Book.inferredRow("metadata", "metadata use maps");
  DenseSet<const void *> Seen;
  SmallVector<const Value *> PendingValues;
  SmallVector<const Metadata *> PendingMetadata;
  SmallVector<const Type *> PendingTypes;

  bool isNew(const void *Node) { return Node && Seen.insert(Node).second; }

  void reach(const Value *V) {
    // Other values are visited by the module or function that holds them.
    if (V && isa<Constant, InlineAsm, MetadataAsValue>(V) && !isa<GlobalValue>(V) && isNew(V))
      PendingValues.push_back(V);
  }

  void reach(const Metadata *Node) {
    Lengths.addReference(Node);
    if (isNew(Node))
      PendingMetadata.push_back(Node);
  }

  void reach(const Type *T) {
    if (isNew(T))
      PendingTypes.push_back(T);
  }

  template <class Holder> void reachAttachments(const Holder &H) {
    SmallVector<std::pair<unsigned, MDNode *>> Attachments;
    H.getAllMetadata(Attachments);
    for (const auto &Attachment : Attachments)
      reach(Attachment.second);
  }

  Row &rowOf(const Value &V) {
    const char *Name = classOfValue(V.getValueID()).Name;
    const char *Family = isa<Instruction>(V)   ? "instruction"
                         : isa<GlobalValue>(V) ? "global"
                         : isa<Constant>(V)    ? "constant"
                                               : nullptr;
    return Family ? Book.row("values", Name, {"value", Family})
                  : Book.row("values", Name, {"value"});
  }

  // Counts the uses of `U` that lie in a row in `Within`, the reserved ones too.
  static uint64_t countUses(const User &U, const Block &Within, const Use *From, int Step) {
    auto IsInside = [&](const Use *Slot) {
      return Within.contains(Slot) && Within.contains(reinterpret_cast<const char *>(Slot + 1) - 1);
    };
    uint64_t Count = 0;
    for (const Use *Slot = From; IsInside(Slot) && Slot->getUser() == &U; Slot += Step)
      ++Count;
    return Count;
  }

  // Operands lie in front of their user, or in a block of their own that can grow.
  void visitValue(const Value &V) {
    visitNameAndType(V);
    Block *Own = Book.findUnclaimed(&V);
    if (!Own)
      return;
    const auto *U = dyn_cast<User>(&V);
    uint64_t InFront = U ? countUses(*U, *Own, reinterpret_cast<const Use *>(U) - 1, -1) : 0;
    Row &Owner = rowOf(V);
    bool IsUniqued = isa<Constant>(V) && !isa<GlobalValue>(V);
    Book.claim(*Own, Owner, IsUniqued ? Role::Constant : Role::OtherValue, InFront);
    if (!U)
      return;
    Uses.take(Owner, InFront * sizeof(Use));
    Row::Part &OfClass = Uses.Parts[Owner.Name];
    OfClass.Count += U->getNumOperands();
    OfClass.Requested += InFront * sizeof(Use);
    uint64_t HungOff = 0;
    if (Block *Operands = Book.findUnclaimed(U->op_begin())) {
      HungOff = countUses(*U, *Operands, U->op_begin(), 1);
      Book.claim(*Operands, Uses, Role::Other, HungOff, 0);
      OfClass.Requested += Operands->Size;
    }
    Uses.Count += U->getNumOperands();
    Uses.Spare += (InFront + HungOff - U->getNumOperands()) * sizeof(Use);
    for (const Value *Operand : U->operand_values())
      reach(Operand);
  }

  void visitNameAndType(const Value &V) {
    ++Values;
    Lengths.add(V);
    if (V.hasName())
      Book.claim(V.getValueName(), Book.row("names", "value names"), Role::ValueName);
    reach(V.getType());
  }

  void visitShared(const Value &V) {
    visitValue(V);
    if (const auto *Data = dyn_cast<ConstantDataSequential>(&V))
      Book.claim(Data->getRawDataValues().data(), Book.row("values", "constant data"));
    else if (const auto *Wrapper = dyn_cast<MetadataAsValue>(&V))
      reach(Wrapper->getMetadata());
  }

  void visitGlobal(const GlobalValue &Global) {
    visitValue(Global);
    reach(Global.getValueType());
    if (const auto *Object = dyn_cast<GlobalObject>(&Global))
      reachAttachments(*Object);
    if (const auto *Variable = dyn_cast<GlobalVariable>(&Global))
      visitAttributes(Variable->getAttributes());
    if (const auto *F = dyn_cast<Function>(&Global))
      visitFunction(*F);
  }

  void visitFunction(const Function &F) {
    Book.claim(F.getValueSymbolTable(), SymbolTables);
    visitAttributes(F.getAttributes());
    // A declaration makes its arguments only when they are first asked for.
    if (F.hasLazyArguments()) {
      Values += F.arg_size();
      Lengths.addUnusedArguments(F.arg_size());
    } else if (Block *Arguments = Book.findUnclaimed(F.arg_begin())) {
      Book.claim(*Arguments, rowOf(*F.arg_begin()), Role::OtherValue, 0, F.arg_size());
      for (const Argument &Each : F.args())
        visitNameAndType(Each);
    }
    for (const BasicBlock &Body : F) {
      visitValue(Body);
      for (const Instruction &I : Body)
        visitInstruction(I);
    }
  }

  void visitInstruction(const Instruction &I) {
    visitValue(I);
    reachAttachments(I);
    visitDetails(I);
    visitRecords(I);
  }

  // Counts a node's bytes in its own row, and leaves the rest of the slab to the arena's.
  void carve(const void *Node, uint64_t Bytes, Row &Owner, Row &Arena, Role Holds) {
    Book.claim(Node, Arena, Holds);
    const Block *Slab = Book.find(Node);
    // The commonest types are members of the context itself.
    if (!Slab || Slab->Owner != &Arena)
      return;
    Owner.InArena = true;
    ++Owner.Count;
    Owner.take(Arena, Bytes);
  }

  // Each of these is in a header of its own, which `parts.h` can do without.
  void visitAttributes(AttributeList List);
  void visitAttributes(AttributeSet Set);
  void visitDetails(const Instruction &I);
  void visitMetadata(const Metadata &Node);
  void visitRecords(const Instruction &I);
  void visitRecord(const DbgRecord &Record);
  void visitType(const Type &T);
};

} // namespace probe
