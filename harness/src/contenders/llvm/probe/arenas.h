// Finds LLVM's bump allocators among the live blocks, and the objects that they are members of.
//
//   | next free byte | end of the last slab | list of slabs: first, length, capacity | ...
#pragma once

#include "ledger.h"

#include <cxxabi.h>
#include <dlfcn.h>

namespace probe {

// An object whose class is known from LLVM's interface.
struct KnownObject {
  const char *Class;
  const void *Start;
  size_t Size;
};

struct Arena {
  // The block that it lies in, and the class around it if that is known.
  const Block *Holder;
  std::string Class;
  std::vector<Block *> Slabs;
  // What is left of the last slab.
  uint64_t Free;
};

// By the name that a polymorphic class has for its `typeid`, if LLVM was built with those.
inline std::string classOf(const Block &Object) {
  auto IsInFile = [](const void *Address) {
    Dl_info Ignored;
    return reinterpret_cast<uintptr_t>(Address) % alignof(void *) == 0 && dladdr(Address, &Ignored);
  };
  const auto *Vtable = static_cast<const void *const *>(Object.words().front());
  if (!IsInFile(Vtable) || !IsInFile(Vtable - 2) || Vtable[-2] || !IsInFile(Vtable[-1]))
    return "";
  const char *Mangled = static_cast<const char *const *>(Vtable[-1])[1];
  Dl_info Ignored;
  if (!dladdr(Mangled, &Ignored))
    return "";
  // GCC marks the name of a class that is local to one file.
  char *Name = abi::__cxa_demangle(Mangled + (*Mangled == '*'), nullptr, nullptr, nullptr);
  return Name ? Name : "";
}

// The arena whose members begin at these words, unless they are something else.
inline std::optional<Arena> arenaAt(Ledger &Book, const Block &Holder, const void *const *Words) {
  struct Members {
    const char *Next, *End;
    const void *const *Slabs;
    uint32_t Length, Capacity;
  };
  const auto &It = *reinterpret_cast<const Members *>(Words);
  if (It.Length == 0 || It.Length > It.Capacity || !It.Next || It.Next > It.End)
    return std::nullopt;
  const Block *List = Book.find(It.Slabs);
  if (!List || !List->contains(reinterpret_cast<const char *>(It.Slabs + It.Length) - 1))
    return std::nullopt;
  Arena Found = {&Holder, "", {}, uint64_t(It.End - It.Next)};
  for (const void *Start : ArrayRef(It.Slabs, It.Length)) {
    Block *Slab = Book.find(Start);
    if (!Slab || !Slab->MayBeSlab || Slab->Address != reinterpret_cast<uintptr_t>(Start))
      return std::nullopt;
    Found.Slabs.push_back(Slab);
  }
  const Block &Last = *Found.Slabs.back();
  if (!Last.contains(It.Next - 1) || !Last.contains(It.End - 1))
    return std::nullopt;
  return Found;
}

inline std::vector<Arena> findArenas(Ledger &Book, ArrayRef<KnownObject> Known) {
  constexpr size_t WordsOfMembers = 4;
  std::vector<Arena> All;
  for (const Block &Holder : Book.Blocks) {
    ArrayRef<const void *> Words = Holder.words();
    for (; Words.size() >= WordsOfMembers; Words = Words.drop_front()) {
      std::optional<Arena> Found = arenaAt(Book, Holder, Words.data());
      if (!Found)
        continue;
      auto Around = find_if(Known, [&](const KnownObject &Object) {
        return size_t((const char *)Words.data() - (const char *)Object.Start) < Object.Size;
      });
      Found->Class = Around != Known.end() ? Around->Class
                     : Holder.MayBeSlab    ? ""
                     : Holder.Owner        ? Holder.Owner->Name
                                           : classOf(Holder);
      All.push_back(std::move(*Found));
    }
  }
  return All;
}

} // namespace probe
