// The heap figures and the ledger of a loaded program. Shared by the two programs that count.
#pragma once

#include "census.h"
#include "inference.h"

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

// The measurement of all that was recorded. The recording must have ended.
inline json::Object weigh(const Loaded &Program, ArrayRef<Input> Inputs) {
  Ledger Book(TheHeap);
  if (!Book.claim(Program.Context.pImpl, Book.row("other", "LLVMContextImpl")))
    fail("this LLVM does not allocate through malloc: "
         "was it built with a sanitizer or its own allocator?");
  Census Walk(Book);
  for (const auto &M : Program.Modules)
    Walk.visit(*M);
  Inference(Book).run(Program.Context);

  return json::Object{{"input_format", Inputs.front().isBitcode() ? "bitcode" : "text"},
                      {"instructions", Program.instructions()},
                      {"values", Walk.Values},
                      {"requested_bytes", TheHeap.Requested.Level},
                      {"allocator_model", "glibc"},
                      {"live_bytes", TheHeap.Footprint.Level},
                      {"peak_bytes", TheHeap.Footprint.Peak},
                      {"peak_requested_bytes", TheHeap.Requested.Peak},
                      {"live_blocks", TheHeap.Blocks},
                      {"allocations", TheHeap.Calls},
                      {"ledger", Book.toJson()},
                      {"kinds", classesToJson()},
                      {"distributions", Walk.Lengths.toJson()}};
}

} // namespace probe
