// Reading the input, and loading it into LLVM. Shared by all the programs.
#pragma once

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace probe {
using namespace llvm;

constexpr int ProtocolVersion = 2;

[[noreturn]] inline void fail(const Twine &Cause) {
  errs() << Cause << '\n';
  _exit(2);
}

// One file's content. It lies outside the heap, so that it neither counts nor moves other blocks.
struct Input {
  const char *Path;
  StringRef Bytes;

  bool isBitcode() const { return llvm::isBitcode(Bytes.bytes_begin(), Bytes.bytes_end()); }

  // LLVM keeps the buffer's name, and the figures must not depend on where the file lies.
  MemoryBufferRef buffer() const { return MemoryBufferRef(Bytes, "module"); }
};

inline Input readInput(const char *Path) {
  auto FailWithErrno = [&] { fail(Twine(Path) + ": " + strerror(errno)); };
  int File = open(Path, O_RDONLY);
  struct stat Status;
  if (File < 0 || fstat(File, &Status) != 0)
    FailWithErrno();
  if (!S_ISREG(Status.st_mode))
    fail(Twine(Path) + ": not a regular file");
  size_t Size = Status.st_size;
  // The text parser needs a zero after the end.
  void *Memory = mmap(nullptr, Size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Memory == MAP_FAILED)
    FailWithErrno();
  char *Bytes = static_cast<char *>(Memory);
  for (size_t Done = 0; Done < Size;) {
    ssize_t Got = read(File, Bytes + Done, Size - Done);
    if (Got < 0)
      FailWithErrno();
    if (Got == 0)
      fail(Twine(Path) + ": the file shrank while it was read");
    Done += Got;
  }
  close(File);
  return {Path, StringRef(Bytes, Size)};
}

// Reads the files named on the command line, and sets LLVM up to load them.
inline std::vector<Input> prepare(int Argc, char **Argv) {
  if (Argc < 2)
    fail("usage: probe MODULE...");
  // Without this, loading a module that has debug info also runs the verifier.
  const char *Options[] = {"probe", "-disable-auto-upgrade-debug-info"};
  cl::ParseCommandLineOptions(2, Options);
  std::vector<Input> Inputs;
  for (int I = 1; I < Argc; ++I)
    Inputs.push_back(readInput(Argv[I]));
  return Inputs;
}

// A context and its modules, fully materialised. The modules are destroyed first.
struct Loaded {
  LLVMContext Context;
  SmallVector<std::unique_ptr<Module>, 1> Modules;

  explicit Loaded(ArrayRef<Input> Inputs) {
    for (const Input &In : Inputs)
      In.isBitcode() ? readBitcode(In) : readText(In);
  }

  template <class Visitor> void forEachInstruction(Visitor Visit) const {
    for (const auto &M : Modules)
      for (Function &F : *M)
        for (BasicBlock &Block : F)
          for (Instruction &I : Block)
            Visit(I);
  }

  uint64_t instructions() const {
    uint64_t Count = 0;
    forEachInstruction([&](Instruction &) { ++Count; });
    return Count;
  }

private:
  template <class T> static T check(const Input &In, Expected<T> Result) {
    if (!Result)
      fail(Twine(In.Path) + ": " + toString(Result.takeError()));
    return std::move(*Result);
  }

  void readBitcode(const Input &In) {
    std::vector<BitcodeModule> Parts = check(In, getBitcodeModuleList(In.buffer()));
    if (Parts.empty())
      fail(Twine(In.Path) + ": the bitcode holds no module");
    for (BitcodeModule &Part : Parts)
      Modules.push_back(check(In, Part.parseModule(Context)));
  }

  void readText(const Input &In) {
    SMDiagnostic Fault;
    Modules.push_back(parseAssembly(In.buffer(), Fault, Context));
    if (!Modules.back())
      fail(Twine(In.Path) + ":" + Twine(Fault.getLineNo()) + ":" + Twine(Fault.getColumnNo() + 1) +
           ": " + Fault.getMessage());
  }
};

// Prints the result and ends the process, without the wait for LLVM's destructors.
[[noreturn]] inline void finish(json::Object Result) {
  Result["protocol"] = ProtocolVersion;
  outs() << json::Value(std::move(Result)) << '\n';
  outs().flush();
  _exit(0);
}

} // namespace probe
