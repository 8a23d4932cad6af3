// Emptying the processor's caches of this process's heap, as the variants' flush.rs does.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <string>
#include <sys/mman.h>
#include <vector>
#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace probe {

constexpr size_t LineBytes = 64;

// Pushes everything out by reading something else. It works anywhere, but some lines may stay.
inline void evict() {
  static const std::vector<char> Filler(128 << 20, 1);
  for (size_t At = 0; At < Filler.size(); At += LineBytes)
    (void)*static_cast<const volatile char *>(&Filler[At]);
}

#ifdef __x86_64__
constexpr size_t PageBytes = 4096, PagesAtOnce = 4096;

// To flush a page that was never touched would fault it in.
inline void flushResident(uintptr_t Start, size_t Pages) {
  unsigned char IsResident[PagesAtOnce];
  if (mincore(reinterpret_cast<void *>(Start), Pages * PageBytes, IsResident) != 0)
    return;
  for (size_t Page = 0; Page < Pages; ++Page)
    if (IsResident[Page] & 1)
      for (size_t At = 0; At < PageBytes; At += LineBytes)
        asm volatile("clflushopt (%0)" : : "r"(Start + Page * PageBytes + At) : "memory");
}

// Does nothing without the instruction, or without /proc.
inline bool flushByInstruction() {
  static const bool HasClflushopt = [] {
    unsigned A, B, C, D;
    return __get_cpuid_count(7, 0, &A, &B, &C, &D) && (B & bit_CLFLUSHOPT);
  }();
  std::ifstream Maps("/proc/self/maps");
  if (!HasClflushopt || !Maps)
    return false;
  for (std::string Line; std::getline(Maps, Line);) {
    uintptr_t Start, End, Inode;
    // The heap is what is writable and belongs to no file.
    const char *Writable = "%" SCNxPTR "-%" SCNxPTR " rw-p %*s %*s %" SCNuPTR;
    if (sscanf(Line.c_str(), Writable, &Start, &End, &Inode) != 3 || Inode != 0)
      continue;
    for (; Start < End; Start += PagesAtOnce * PageBytes)
      flushResident(Start, std::min(PagesAtOnce, (End - Start) / PageBytes));
  }
  asm volatile("mfence" : : : "memory");
  return true;
}
#else
inline bool flushByInstruction() { return false; }
#endif

// Afterwards the first read of any part of the heap goes to memory.
inline void flushHeap() {
  if (!flushByInstruction())
    evict();
}

} // namespace probe
