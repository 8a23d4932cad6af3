// Runs the workloads in turns. This is a program of its own so that LLVM calls glibc's allocator
// directly, with nothing in between.

#include "edits.h"
#include "lookups.h"
#include "turns.h"

#include <cstdio>
#include <malloc.h>

using namespace probe;

namespace {

// Keeps the compiler from dropping a walk whose result is not needed.
volatile uint64_t Checksum;

void walk(const Loaded &Program) {
  uint64_t Sum = 0;
  Program.forEachInstruction([&](const Instruction &I) {
    Sum += I.getOpcode();
    for (const Value *Operand : I.operand_values())
      Sum += Operand->getValueID();
  });
  Checksum = Sum;
}

template <class Work> Runs repeat(const char *Name, uint64_t Operations, unsigned Count, Work Run) {
  Runs Measured{Name, Operations};
  for (unsigned Each = 0; Each < Count; ++Each)
    Measured.measure(Run);
  return Measured;
}

// The first copy of the module serves the workloads that read, and its load has paged LLVM's code in.
class Server {
public:
  explicit Server(ArrayRef<Input> Inputs)
      : Inputs(Inputs), Program(Inputs), Instructions(Program.instructions()) {}

  SmallVector<Runs, 2> turn(StringRef Name, unsigned Count) {
    if (Name == "nothing")
      return {repeat("nothing", 1, Count, [] {})};
    if (Name == "load")
      return loadAndDrop(Count);
    if (Name == "lookup")
      return {lookUp(Count)};
    if (Name == "walk")
      return {repeat("walk", Instructions, Count, [&] { walk(Program); })};
    if (Name == "clone")
      return {clone(Count)};
    if (Name == "replace-uses")
      return {replaceUses(Count)};
    return {};
  }

private:
  ArrayRef<Input> Inputs;
  Loaded Program;
  uint64_t Instructions;
  std::optional<Lookups> Requests;

  SmallVector<Runs, 2> loadAndDrop(unsigned Count) {
    Runs Loads{"load", Instructions}, Drops{"drop", Instructions};
    std::optional<Loaded> Copy;
    for (unsigned Each = 0; Each < Count; ++Each) {
      // So that each load pays for its pages, as a first does.
      malloc_trim(0);
      Loads.measure([&] { Copy.emplace(Inputs); });
      Drops.measure([&] { Copy.reset(); });
    }
    return {Loads, Drops};
  }

  // As in the variants, each run of an edit has a copy of the module that no other has touched.
  Runs clone(unsigned Count) {
    Runs Measured{"clone", Instructions};
    for (unsigned Each = 0; Each < Count; ++Each) {
      malloc_trim(0);
      Loaded Copy(Inputs);
      Measured.measure([&] { cloneInstructions(Copy); });
    }
    return Measured;
  }

  Runs replaceUses(unsigned Count) {
    Runs Measured{"replace-uses", 0};
    for (unsigned Each = 0; Each < Count; ++Each) {
      malloc_trim(0);
      Loaded Copy(Inputs);
      ReplaceUses Edit(Copy);
      Measured.Operations = Edit.moves();
      Measured.measure([&] { Edit.run(); });
    }
    return Measured;
  }

  Runs lookUp(unsigned Count) {
    if (!Requests)
      Requests.emplace(Program);
    return repeat("lookup", Requests->size(), Count, [&] {
      if (!Requests->run())
        fail("a lookup did not find the node that the module holds");
    });
  }
};

} // namespace

int main(int Argc, char **Argv) {
  std::vector<Input> Inputs = prepare(Argc, Argv);
  const char *Clock = getenv("IRWEIGH_CLOCK");
  Runs::IsUnderCachegrind = Clock && StringRef(Clock) == "cachegrind";
  say("irweigh turns 1");
  Server Ready(Inputs);
  char Name[64];
  unsigned Count;
  while (scanf("%63s %u", Name, &Count) == 2)
    answer(Ready.turn(Name, Count));
  // Without the wait for LLVM's destructors.
  _exit(0);
}
