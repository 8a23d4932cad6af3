// The ledger at the peak. A first run finds the allocation at which the heap is highest, and the
// blocks that are live then. A second run, which repeats the first, records the stacks of just
// those blocks, and stops there.
#pragma once

#include "arenas.h"
#include "stacks.h"
#include "weigh.h"

namespace probe {

// What the first run leaves for the second, in memory that both share.
class Lifetimes {
public:
  uint64_t peak() const { return Moments->Peak; }
  bool peaksInLoad() const { return Moments->Peak <= Moments->Loaded; }
  bool isOfLoad(const LiveBlock &Block) const { return Block.Birth <= Moments->Loaded; }
  bool outlivesPasses(const LiveBlock &Block) const { return fate(Block) == Survives; }
  bool isLiveAtPeak(const LiveBlock &Block) const {
    return fate(Block) == peak() || outlivesPasses(Block);
  }

  void noteAllocation() {
    if (TheHeap.Footprint.Level > Moments->Level)
      *Moments = {TheHeap.Calls, TheHeap.Footprint.Level, Moments->Loaded};
  }

  void noteFree(const LiveBlock &Block) {
    if (Block.Birth <= peak() && Block.Birth < MostAllocations)
      Fates[Block.Birth] = peak();
  }

  void noteLoad() { Moments->Loaded = TheHeap.Calls; }

  void noteEnd() {
    TheHeap.forEachBlock([&](const LiveBlock &Block) {
      if (Block.Birth < MostAllocations)
        Fates[Block.Birth] = Survives;
    });
  }

private:
  // A block that is allocated later than this gets no stack.
  static constexpr uint64_t MostAllocations = 1 << 30;
  static constexpr uint32_t Survives = ~uint32_t(0);

  struct Clock {
    uint64_t Peak, Level, Loaded;
  };
  Clock *Moments = mapArray<Clock>(1, MAP_SHARED);
  // By birth: the last peak that a block has seen, or that it is live at the end.
  uint32_t *Fates = mapArray<uint32_t>(MostAllocations, MAP_SHARED);

  uint32_t fate(const LiveBlock &Block) const {
    return Block.Birth < MostAllocations ? Fates[Block.Birth] : 0;
  }
};

// The blocks that are no part of the IR. irweigh names their stacks.
class Sites {
public:
  explicit Sites(Ledger &Book) : Book(Book) {}

  void claim(const Arena &Found) {
    // The load's blocks have no stacks, and the slabs of its arenas are the IR's.
    uint32_t Stack = Found.Class.empty() ? Found.Holder->Stack : 0;
    Row &Into = Rows[{"arena_of", Found.Class, Stack}];
    if (!Found.Slabs.back()->Owner)
      Into.Spare += Found.Free;
    for (Block *Slab : Found.Slabs)
      if (!Slab->Owner)
        Book.claim(*Slab, Into, Role::Other);
    Into.Inferred = true;
  }

  void claimRest() {
    for (Block &Each : Book.Blocks)
      if (!Each.Owner)
        Book.claim(Each, Rows[{Each.MayBeSlab ? "slab" : "block", "", Each.Stack}], Role::Other);
  }

  json::Array toJson(Stacks &All) const {
    json::Array Result;
    for (const auto &[Key, Each] : Rows) {
      const auto &[Sort, Class, Stack] = Key;
      if (Each.Count)
        Result.push_back(json::Object{{"sort", Sort},
                                      {"class", Class},
                                      {"stack", All.toJson(Stack)},
                                      {"row", Ledger::toJson(Each)}});
    }
    return Result;
  }

private:
  Ledger &Book;
  std::map<std::tuple<std::string, std::string, uint32_t>, Row> Rows;
};

// Without a `Program`, every block goes to its site.
inline json::Object weighPeak(const Loaded *Program, ArrayRef<KnownObject> Known,
                              const Lifetimes &Lives, Stacks &AllStacks, ArrayRef<Input> Inputs) {
  Ledger Book(TheHeap);
  for (Block &Each : Book.Blocks)
    Each.MayBeInferred =
        Lives.outlivesPasses(Each) || (Lives.isOfLoad(Each) && !Lives.peaksInLoad());
  json::Object Counts{{"instructions", 0}, {"values", 0}};
  if (Program)
    Counts = claimIR(Book, *Program);
  Sites Rest(Book);
  for (const Arena &Found : findArenas(Book, Known))
    Rest.claim(Found);
  if (Program)
    infer(Book, Program->Context);
  Rest.claimRest();
  if (TheHeap.HeldDuringCopy)
    Book.row("other", "the old block of a realloc").Rounding = TheHeap.HeldDuringCopy;

  json::Object Result = measurement(Book, std::move(Counts), Inputs);
  Result["sites"] = Rest.toJson(AllStacks);
  Result["files"] = AllStacks.filesToJson();
  return Result;
}

} // namespace probe
