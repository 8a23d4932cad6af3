// The live blocks, and the rows that have claimed them.
#pragma once

#include "heap.h"
#include "load.h"

#include <map>

namespace probe {

// What a block holds, as far as that helps to recognise a table that points to it.
enum class Role : uint8_t {
  Other,
  Constant,
  OtherValue,
  ValueName,
  ValueAsMetadata,
  UniquedNode,
  DistinctNode,
  StringArena,
  ContextArena,
  AttributeSet,
  End
};

struct Row {
  std::string Name;
  const char *Group = "other";
  std::vector<const char *> Families;
  bool InArena = false, Inferred = false;
  // Where the unclaimed blocks go that this row's blocks point to. Null for a row of their own.
  Row *Owned = nullptr;
  uint64_t Count = 0, Entries = 0, Slots = 0;
  // For metadata nodes, the operands that lie in their blocks.
  std::optional<uint64_t> Operands;
  // Requested bytes in all, those of them that hold nothing, and what the allocator adds.
  int64_t Requested = 0, Spare = 0, Rounding = 0;
  // How many blocks there are of each size, number of uses and number of nodes.
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, uint64_t> Histogram;
  // Its count and its requested bytes, by the class that they belong to.
  struct Part {
    uint64_t Count = 0, Requested = 0;
  };
  std::map<std::string, Part> Parts;

  // Moves bytes that lie in the blocks of `From` to this row.
  void take(Row &From, uint64_t Bytes) {
    From.Requested -= Bytes;
    Requested += Bytes;
  }
};

struct Block : LiveBlock {
  Row *Owner = nullptr;
  Role Holds = Role::Other;
  // False if it may belong to a pass, so that a pointer to it out of the IR proves nothing.
  bool MayBeInferred = true;

  bool contains(const void *Pointer) const {
    return reinterpret_cast<uintptr_t>(Pointer) - Address < Size;
  }

  ArrayRef<const void *> words() const {
    return {reinterpret_cast<const void *const *>(Address), Size / sizeof(void *)};
  }
};

class Ledger {
public:
  std::vector<Block> Blocks; // By address.

  explicit Ledger(const Heap &Live) {
    Blocks.reserve(Live.Blocks);
    Live.forEachBlock([&](LiveBlock Found) { Blocks.push_back({Found}); });
    llvm::sort(Blocks, [](const Block &A, const Block &B) { return A.Address < B.Address; });
  }

  Row &row(const char *Group, StringRef Name, std::initializer_list<const char *> Families = {}) {
    auto [Entry, IsNew] = Rows.try_emplace(Name);
    if (IsNew) {
      Entry->second.Name = Name.str();
      Entry->second.Group = Group;
      Entry->second.Families = Families;
    }
    return Entry->second;
  }

  Row &inferredRow(const char *Group, const Twine &Name) {
    Row &Found = row(Group, Name.str());
    Found.Inferred = true;
    return Found;
  }

  // The block that `Pointer` points into, if any.
  Block *find(const void *Pointer) {
    auto After = partition_point(Blocks, [&](const Block &Candidate) {
      return Candidate.Address <= reinterpret_cast<uintptr_t>(Pointer);
    });
    return After != Blocks.begin() && After[-1].contains(Pointer) ? &After[-1] : nullptr;
  }

  // The same, but only if no row has it yet.
  Block *findUnclaimed(const void *Pointer) {
    Block *Found = find(Pointer);
    return Found && !Found->Owner ? Found : nullptr;
  }

  // Gives a block with `Nodes` nodes and `Uses` uses in it to a row.
  void claim(Block &Claimed, Row &Owner, Role Holds, uint64_t Uses = 0, uint64_t Nodes = 1) {
    Claimed.Owner = &Owner;
    Claimed.Holds = Holds;
    Owner.Count += Nodes;
    Owner.Requested += Claimed.Size;
    Owner.Rounding += footprint(reinterpret_cast<void *>(Claimed.Address)) - Claimed.Size;
    ++Owner.Histogram[{Claimed.Size, Uses, Nodes}];
  }

  // Gives the block that `Pointer` points into to a row, and says whether it was unclaimed.
  bool claim(const void *Pointer, Row &Owner, Role Holds = Role::Other) {
    Block *Found = findUnclaimed(Pointer);
    if (Found)
      claim(*Found, Owner, Holds);
    return Found;
  }

  json::Array toJson() const {
    std::vector<const Row *> Sorted;
    for (const auto &Entry : Rows)
      if (Entry.second.Requested || Entry.second.Rounding || !Entry.second.Histogram.empty())
        Sorted.push_back(&Entry.second);
    llvm::sort(Sorted, [](const Row *A, const Row *B) { return A->Name < B->Name; });
    json::Array Result;
    for (const Row *Each : Sorted)
      Result.push_back(toJson(*Each));
    return Result;
  }

  static json::Object toJson(const Row &R) {
    json::Array Bars;
    for (const auto &[Shape, Count] : R.Histogram) {
      auto [Size, Uses, Nodes] = Shape;
      json::Object Bar{{"size", Size}, {"count", Count}, {"uses", Uses}};
      if (Nodes != 1)
        Bar["nodes"] = Nodes;
      Bars.push_back(std::move(Bar));
    }
    json::Object Split{
        {"fields", R.Requested - R.Spare}, {"spare", R.Spare}, {"rounding", R.Rounding}};
    json::Object Result{{"name", R.Name},
                        {"group", R.Group},
                        {"families", json::Array(R.Families)},
                        {"count", R.Count},
                        {"bytes", R.Requested + R.Rounding},
                        {"requested_bytes", R.Requested},
                        {"blocks", std::move(Bars)},
                        {"split", std::move(Split)},
                        {"in_arena", R.InArena},
                        {"inferred", R.Inferred}};
    json::Array Parts;
    for (const auto &[Name, Part] : R.Parts)
      Parts.push_back(
          json::Object{{"name", Name}, {"count", Part.Count}, {"requested_bytes", Part.Requested}});
    Result["parts"] = std::move(Parts);
    if (R.Operands)
      Result["operands"] = *R.Operands;
    if (R.Slots)
      Result["occupancy"] = json::Object{{"entries", R.Entries}, {"slots", R.Slots}};
    return Result;
  }

private:
  StringMap<Row> Rows;
};

} // namespace probe
