// Times the workloads in IRWEIGH_WORKLOADS, IRWEIGH_RUNS times each. This is a program of its own
// so that LLVM calls glibc's allocator directly, with nothing in between.

#include "edits.h"
#include "lookups.h"

#include <chrono>

using namespace probe;

namespace {

struct Timing {
  const char *Workload;
  uint64_t Operations = 0;
  std::vector<double> Samples = {};
};

template <class Work> double nanoseconds(Work Run) {
  auto Start = std::chrono::steady_clock::now();
  Run();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - Start).count();
}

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

StringRef setting(const char *Name, const char *Default) {
  const char *Found = getenv(Name);
  return Found ? Found : Default;
}

} // namespace

int main(int Argc, char **Argv) {
  std::vector<Input> Inputs = prepare(Argc, Argv);
  SmallVector<StringRef> Wanted;
  setting("IRWEIGH_WORKLOADS", "load,lookup,walk,drop").split(Wanted, ',');
  unsigned Runs;
  if (setting("IRWEIGH_RUNS", "1").getAsInteger(10, Runs) || Runs == 0)
    fail("IRWEIGH_RUNS must be a positive number");

  Timing Load{"load"}, Lookup{"lookup"}, Walk{"walk"}, Drop{"drop"};
  Timing Clone{"clone"}, Replace{"replace-uses"};
  auto IsWanted = [&](const Timing &Each) { return is_contained(Wanted, Each.Workload); };
  // Each run is one life of the module, as in a variant's timing process.
  std::optional<Loaded> Program;
  for (unsigned Run = 0; Run < Runs; ++Run) {
    Load.Samples.push_back(nanoseconds([&] { Program.emplace(Inputs); }));
    Load.Operations = Walk.Operations = Clone.Operations = Drop.Operations = Program->instructions();
    if (IsWanted(Lookup)) {
      Lookups Requests(*Program);
      bool AllHit = false;
      Lookup.Operations = Requests.size();
      Lookup.Samples.push_back(nanoseconds([&] { AllHit = Requests.run(); }));
      if (!AllHit)
        fail("a lookup did not find the node that the module holds");
    }
    if (IsWanted(Walk))
      Walk.Samples.push_back(nanoseconds([&] { walk(*Program); }));
    if (IsWanted(Clone))
      Clone.Samples.push_back(nanoseconds([&] { cloneInstructions(*Program); }));
    if (IsWanted(Replace)) {
      ReplaceUses Edit(*Program);
      Replace.Operations = Edit.moves();
      Replace.Samples.push_back(nanoseconds([&] { Edit.run(); }));
    }
    if (IsWanted(Drop) || Run + 1 < Runs)
      Drop.Samples.push_back(nanoseconds([&] { Program.reset(); }));
  }

  json::Array Timings;
  for (const Timing &Each : {Load, Lookup, Walk, Clone, Replace, Drop})
    if (IsWanted(Each))
      Timings.push_back(json::Object{{"workload", Each.Workload},
                                     {"operations", Each.Operations},
                                     {"samples_ns", json::Array(Each.Samples)}});
  finish(json::Object{{"timings", std::move(Timings)}});
}
