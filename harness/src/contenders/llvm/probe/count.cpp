// Loads the modules once, and prints the heap figures with their ledger. Without a module, it
// prints how the headers differ from the libraries, if they do.

#include "weigh.h"

#ifndef PROBE_WITHOUT_MISMATCH
#include "mismatch.h"
#else
static int reportMismatch() { return 0; }
#endif

using namespace probe;

int main(int Argc, char **Argv) {
  if (Argc == 1)
    return reportMismatch();
  fixAddresses(Argv);
  std::vector<Input> Inputs = prepare(Argc, Argv);

  TheHeap.Recording = true;
  Loaded Program(Inputs);
  TheHeap.Recording = false;

  finish(weigh(Program, Inputs));
}
