// The heap figures and the ledger of a loaded program. Shared by the two programs that count.
#pragma once

#include "parts.h"

#include <sys/personality.h>

namespace probe {

// LLVM hashes addresses, and when its tables rehash depends on them. Counts repeat exactly only at
// fixed addresses, so start again with those. A sandbox may refuse, and then counts vary a little.
inline void fixAddresses(char **Argv) {
  constexpr unsigned long Query = 0xffffffff;
  int Current = personality(Query);
  if (Current == -1 || (Current & ADDR_NO_RANDOMIZE))
    return;
  if (personality(Current | ADDR_NO_RANDOMIZE) != -1 && (personality(Query) & ADDR_NO_RANDOMIZE))
    execv(Argv[0], Argv);
}

// Claims the blocks that LLVM's interface leads to. Returns what it has counted on the way.
inline json::Object claimIR(Ledger &Book, const Loaded &Program) {
  if (!Book.claim(Program.Context.pImpl, Book.row("other", "LLVMContextImpl")))
    fail("this LLVM does not allocate through malloc: "
         "was it built with a sanitizer or its own allocator?");
  Census Walk(Book);
  for (const auto &M : Program.Modules)
    Walk.visit(*M);
  return json::Object{{"instructions", Program.instructions()},
                      {"values", Walk.Values},
                      {"distributions", Walk.Lengths.toJson()}};
}

// The measurement of all that was recorded, with what was counted of the IR.
inline json::Object measurement(const Ledger &Book, json::Object Counts, ArrayRef<Input> Inputs) {
  json::Object Result{{"input_format", Inputs.front().isBitcode() ? "bitcode" : "text"},
                      {"protocol", ProtocolVersion},
                      {"requested_bytes", TheHeap.Requested.Level},
                      {"allocator_model", "glibc"},
                      {"live_bytes", TheHeap.Footprint.Level},
                      {"peak_bytes", TheHeap.Footprint.Peak},
                      {"peak_requested_bytes", TheHeap.Requested.Peak},
                      {"live_blocks", TheHeap.Blocks},
                      {"allocations", TheHeap.Calls},
                      {"ledger", Book.toJson()},
                      {"kinds", classesToJson()}};
  for (auto &Count : Counts)
    Result[Count.first] = std::move(Count.second);
  return Result;
}

// For a heap that holds little but the IR. The recording must have ended. Code generation leaves
// tables of its own behind, so it gives the number of its first allocation.
inline json::Object weigh(const Loaded &Program, ArrayRef<Input> Inputs,
                          uint64_t FirstOfCodeGeneration = UINT64_MAX) {
  Ledger Book(TheHeap);
  json::Object Counts = claimIR(Book, Program);
  infer(Book, Program.Context);
  for (Block &Each : Book.Blocks)
    if (!Each.Owner && Each.Birth >= FirstOfCodeGeneration)
      Book.claim(Each, Book.inferredRow("other", "left by code generation"), Role::Other);
  return measurement(Book, std::move(Counts), Inputs);
}

} // namespace probe
