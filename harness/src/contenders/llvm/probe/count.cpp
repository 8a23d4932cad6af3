// Loads the modules once, and prints the heap figures with their ledger.

#include "weigh.h"

using namespace probe;

int main(int Argc, char **Argv) {
  fixAddresses(Argv);
  std::vector<Input> Inputs = prepare(Argc, Argv);

  TheHeap.Recording = true;
  Loaded Program(Inputs);
  TheHeap.Recording = false;

  finish(weigh(Program, Inputs));
}
