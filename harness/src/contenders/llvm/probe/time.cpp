// Runs the workloads in turns. This is a program of its own so that LLVM calls glibc's allocator
// directly, with nothing in between.

#include "edits.h"
#include "lookups.h"
#include "turns.h"
#include "walk.h"

#include <cstdio>
#include <malloc.h>

using namespace probe;

namespace {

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

  // `How` is the number of runs, or `hot PHASE` or `cold PHASE`.
  SmallVector<Runs, 2> turn(StringRef Name, StringRef How) {
    if (Name == "lookup")
      return {read("lookup", Requests, How)};
    if (Name == "walk")
      return {read("walk", Walking, How)};
    unsigned Count = numberIn(How);
    if (Name == "nothing")
      return {repeat("nothing", 1, Count, [] {})};
    if (Name == "load")
      return loadAndDrop(Count);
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
  std::optional<Walk> Walking;

  static unsigned numberIn(StringRef Text) {
    unsigned Number;
    if (Text.getAsInteger(10, Number))
      fail("`" + Text + "` is not a number");
    return Number;
  }

  template <class Reading>
  Runs read(const char *Name, std::optional<Reading> &Work, StringRef How) {
    if (!Work)
      Work.emplace(Program);
    auto [Cache, Phase] = How.split(' ');
    if (!Phase.empty())
      return {Name, operationsOf(*Work), {}, timeSegments(*Work, Cache == "hot", numberIn(Phase))};
    return repeat(Name, operationsOf(*Work), numberIn(How), [&] { Checksum = runWhole(*Work); });
  }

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
};

} // namespace

int main(int Argc, char **Argv) {
  std::vector<Input> Inputs = prepare(Argc, Argv);
  const char *Clock = getenv("IRWEIGH_CLOCK");
  Runs::IsUnderCachegrind = Clock && StringRef(Clock) == "cachegrind";
  say("irweigh turns 1");
  Server Ready(Inputs);
  char Name[64], How[64];
  while (scanf("%63s %63[^\n]", Name, How) == 2)
    answer(Ready.turn(Name, How));
  // Without the wait for LLVM's destructors.
  _exit(0);
}
