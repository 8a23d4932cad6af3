// Claims the blocks that LLVM's interface does not lead to, by following pointers out of claimed
// blocks. The context's header is not installed, so its tables are named for what they point to.
// Every row made here is marked as inferred.
#pragma once

#include "ledger.h"

#include "llvm/ADT/DenseMap.h"

#include <array>

namespace probe {

class Inference {
public:
  explicit Inference(Ledger &Book) : Book(Book) {}

  void run(const LLVMContext &Context) {
    // Unused parts of a node can hold stale pointers, so the surest owner goes first.
    std::vector<Block *> Tables = claimContextTables(*Book.find(Context.pImpl));
    for (Block &Each : Book.Blocks)
      if (!Each.Owner && Each.MayBeInferred)
        Unclaimed[Each.Address] = &Each;
    for (Block &Each : Book.Blocks)
      if (Each.Owner && !Each.Owner->Inferred)
        claimOwned(Each);
    for (Block *Table : Tables)
      claimEntries(*Table);
  }

private:
  // What a table's words point to.
  struct Targets {
    std::array<uint64_t, size_t(Role::End)> ByRole = {};
    std::array<const Row *, size_t(Role::End)> Example = {};
    uint64_t Total = 0;

    // A table's erased entries keep their values, so a few stray pointers mean nothing.
    bool many(Role Holds) const { return Total && 5 * ByRole[size_t(Holds)] >= Total; }
  };

  Ledger &Book;
  DenseMap<uint64_t, Block *> Unclaimed;
  DenseMap<const Row *, Row *> OwnedBy;

  // LLVM keeps flags in the low bits of a pointer.
  static uint64_t untagged(const void *Word) {
    return reinterpret_cast<uintptr_t>(Word) & ~uint64_t(7);
  }

  // The unclaimed block that starts where `Word` points.
  Block *unclaimedAt(const void *Word) {
    Block *Found = Unclaimed.lookup(untagged(Word));
    return Found && !Found->Owner ? Found : nullptr;
  }

  Targets targetsOf(const Block &Table) {
    Targets Found;
    for (const void *Word : Table.words())
      if (const Block *Target = Book.find(Word); Target && Target->Holds != Role::Other) {
        ++Found.Total;
        ++Found.ByRole[size_t(Target->Holds)];
        Found.Example[size_t(Target->Holds)] = Target->Owner;
      }
    return Found;
  }

  Row &rowOfTable(const Block &Table) {
    Targets To = targetsOf(Table);
    auto TableOf = [&](Role Holds) -> Row & {
      return Book.inferredRow("tables", To.Example[size_t(Holds)]->Name + " table");
    };
    bool ToNodes = To.many(Role::UniquedNode) || To.many(Role::DistinctNode);
    if (To.many(Role::ValueName))
      return Book.inferredRow("names", "value name table");
    if (To.many(Role::ValueAsMetadata))
      return Book.inferredRow("tables", "ValueAsMetadata table");
    if (ToNodes && To.many(Role::OtherValue))
      return Book.inferredRow("metadata", "attachment tables");
    if (To.many(Role::DistinctNode))
      return Book.inferredRow("metadata", "list of distinct nodes");
    if (To.many(Role::UniquedNode)) {
      // These are sets of bare pointers. From LLVM 23 on, the block also has a bit for each slot.
      uint64_t Slots = bit_floor(Table.words().size());
      Row &Set = TableOf(Role::UniquedNode);
      Set.Entries += To.Total;
      Set.Slots += Slots;
      Set.Spare += (Slots - std::min(To.Total, Slots)) * sizeof(void *);
      return Set;
    }
    for (Role Holds : {Role::Constant, Role::AttributeSet})
      if (To.many(Holds))
        return TableOf(Holds);
    if (To.many(Role::StringArena))
      return Book.inferredRow("tables", "MDString table");
    if (To.many(Role::ContextArena))
      return Book.inferredRow("tables", "type and attribute tables");
    return Book.inferredRow("tables", "other tables of the context");
  }

  std::vector<Block *> claimContextTables(const Block &Context) {
    std::vector<Block *> Tables;
    for (const void *Word : Context.words())
      if (Block *Table = Book.findUnclaimed(Word); Table && Table->Address == untagged(Word)) {
        Book.claim(*Table, rowOfTable(*Table), Role::Other);
        Tables.push_back(Table);
      }
    return Tables;
  }

  Row &rowOfOwned(const Row &Owner) {
    if (Owner.Owned)
      return *Owner.Owned;
    Row *&Owned = OwnedBy[&Owner];
    if (!Owned)
      Owned = &Book.inferredRow(Owner.Group, "held by " + Owner.Name);
    return *Owned;
  }

  void claimOwned(const Block &From) {
    for (const void *Word : From.words())
      if (Block *Owned = unclaimedAt(Word))
        claimOwned(*Owned, *From.Owner);
  }

  // A row that several classes share is broken down by them.
  void claimOwned(Block &Owned, const Row &Owner) {
    Row &Into = rowOfOwned(Owner);
    Row::Part Before = {Into.Count, uint64_t(Into.Requested)};
    claimWithParts(Owned, Into);
    if (Owner.Owned) {
      Into.Parts[Owner.Name].Count += Into.Count - Before.Count;
      Into.Parts[Owner.Name].Requested += Into.Requested - Before.Requested;
    }
  }

  // A table points into the nodes that nothing else refers to, and owns the long values of a map.
  void claimEntries(const Block &Table) {
    for (const void *Word : Table.words())
      if (Block *Entry = Book.findUnclaimed(Word); Entry && Entry->MayBeInferred)
        claimWithParts(*Entry, rowOfOwned(*Table.Owner));
  }

  void claimWithParts(Block &First, Row &Owner) {
    Book.claim(First, Owner, Role::Other);
    SmallVector<const Block *> Pending = {&First};
    while (!Pending.empty())
      for (const void *Word : Pending.pop_back_val()->words())
        if (Block *Part = unclaimedAt(Word)) {
          Book.claim(*Part, Owner, Role::Other);
          Pending.push_back(Part);
        }
  }
};

inline void infer(Ledger &Book, const LLVMContext &Context) { Inference(Book).run(Context); }

} // namespace probe
