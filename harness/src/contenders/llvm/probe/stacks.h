// Call stacks, each kept once. Recording one does not allocate.
#pragma once

#include "heap.h"
#include "load.h"

#include <dlfcn.h>
#include <link.h>
#include <map>
#include <unwind.h>

namespace probe {

class Stacks {
public:
  // Returns the stack's number, which is 0 if there is no room for it.
  uint32_t record() {
    Stack Now = {};
    _Unwind_Backtrace(addFrame, &Now);
    uint64_t Hash = 0;
    for (uintptr_t Address : Now.Frames)
      Hash = (Hash ^ Address) * 0x9e3779b97f4a7c15;
    for (uint32_t Number = Hash >> 40;; ++Number) {
      Stack &Slot = Table[Number %= Slots];
      if (Number == 0)
        continue;
      if (Slot.Length == 0 && Count < Slots / 2)
        Slot = Now, ++Count;
      if (Slot.Length == 0)
        return 0;
      if (std::equal(Now.Frames, Now.Frames + MostFrames, Slot.Frames))
        return Number;
    }
  }

  // From the inside out, each call as the index of its file and an address in that.
  json::Array toJson(uint32_t Number) {
    json::Array Calls;
    for (uintptr_t Address : ArrayRef(Table[Number].Frames, Table[Number].Length)) {
      LoadedFile Found = find(Address);
      auto Entry = Files.try_emplace(Found.Path, Files.size()).first;
      Calls.push_back(json::Array{Entry->second, Address - Found.Bias - 1});
    }
    return Calls;
  }

  // The probe's own file has an empty path.
  json::Array filesToJson() const {
    std::vector<std::string> Paths(Files.size());
    for (const auto &[Path, Index] : Files)
      Paths[Index] = json::fixUTF8(Path);
    return json::Array(Paths);
  }

private:
  static constexpr uint32_t MostFrames = 16, Slots = 1 << 20;

  struct Stack {
    uintptr_t Frames[MostFrames];
    uint64_t Length;
  };

  struct LoadedFile {
    const char *Path;
    uintptr_t Bias;
  };

  Stack *Table = mapArray<Stack>(Slots, MAP_PRIVATE);
  uint32_t Count = 0;
  std::map<std::string, uint64_t> Files;
  // `dladdr` searches all of a library's symbols.
  std::map<uintptr_t, LoadedFile> ByPage;

  static _Unwind_Reason_Code addFrame(_Unwind_Context *Frame, void *Into) {
    Stack &Now = *static_cast<Stack *>(Into);
    Now.Frames[Now.Length++] = _Unwind_GetIP(Frame);
    return Now.Length == MostFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
  }

  LoadedFile find(uintptr_t Address) {
    auto [Entry, IsNew] = ByPage.try_emplace(Address >> 12, LoadedFile{"?", 0});
    Dl_info Ignored;
    link_map *File = nullptr;
    if (IsNew && dladdr1(reinterpret_cast<void *>(Address), &Ignored,
                         reinterpret_cast<void **>(&File), RTLD_DL_LINKMAP))
      Entry->second = {File->l_name, File->l_addr};
    return Entry->second;
  }
};

} // namespace probe
