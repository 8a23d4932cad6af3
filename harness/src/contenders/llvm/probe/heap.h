// Replaces malloc and operator new, to record every live block. The blocks still come from glibc,
// and the records lie in mapped memory, so the heap is laid out as it would be without them.
// LLVM loads and runs passes on one thread, so nothing here is locked.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <utility>

#ifndef __GLIBC__
#error "the probe counts through glibc's allocator, which this system does not have"
#endif

namespace probe {

struct LiveBlock {
  uintptr_t Address; // Zero in a free slot.
  size_t Size;
  uint64_t Birth;  // Its number among all allocations, from 1.
  uint32_t Stack;  // The number of its call stack, where that is recorded.
  bool MayBeSlab;  // Whether it was asked for as an arena asks for a slab.
};

// A level that rises and falls, and the highest that it has been.
struct Gauge {
  uint64_t Level = 0, Peak = 0;
  void add(size_t Bytes) { Peak = std::max(Peak, Level += Bytes); }
};

// What glibc spends on a block: its usable size, and the header in front of it.
inline size_t footprint(void *Block) { return malloc_usable_size(Block) + sizeof(size_t); }

// Zeros outside the heap. Only the pages that are written to take memory.
template <class T> T *mapArray(size_t Count, int Sharing) {
  void *Memory = mmap(nullptr, Count * sizeof(T), PROT_READ | PROT_WRITE,
                      Sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Memory == MAP_FAILED)
    abort();
  return static_cast<T *>(Memory);
}

// The live blocks, in a table with linear probing.
class Heap {
public:
  bool Recording = false;
  Gauge Requested, Footprint;
  uint64_t Blocks = 0, Calls = 0;
  // The old block of a `realloc` that is under way.
  uint64_t HeldDuringCopy = 0;
  // If set after the recording has ended, every recorded block stays as it is.
  bool FreesNothing = false;
  // Neither may allocate while the heap is recorded.
  void (*AfterAllocation)(LiveBlock &) = nullptr;
  void (*BeforeFree)(const LiveBlock &) = nullptr;

  // Records a block whose first `Kept` bytes have content.
  void *add(void *Block, size_t Size, size_t Kept = 0, size_t Align = 0) {
    if (!Recording || !Block)
      return Block;
    // What an earlier owner left behind would later look like pointers.
    if (Kept < Size)
      memset(static_cast<char *>(Block) + Kept, 0, Size - Kept);
    if (2 * Blocks >= Capacity)
      grow();
    uintptr_t Address = reinterpret_cast<uintptr_t>(Block);
    ++Blocks, ++Calls;
    bool MayBeSlab = Align == alignof(std::max_align_t) && Size >= SmallestSlab;
    LiveBlock &Added = Slots[find(Address)] = {Address, Size, Calls, 0, MayBeSlab};
    Requested.add(Size);
    Footprint.add(footprint(Block));
    if (AfterAllocation)
      AfterAllocation(Added);
    return Block;
  }

  // Forgets a block that is about to be freed, and returns its size. One from before the recording
  // is not known, and then its usable size is returned.
  size_t remove(void *Block) {
    if (!Recording || !Block)
      return 0;
    size_t Usable = malloc_usable_size(Block);
    size_t Hole = Capacity ? find(reinterpret_cast<uintptr_t>(Block)) : 0;
    if (!Capacity || !Slots[Hole].Address)
      return Usable;
    if (BeforeFree)
      BeforeFree(Slots[Hole]);
    size_t Size = Slots[Hole].Size;
    --Blocks;
    Requested.Level -= Size;
    Footprint.Level -= footprint(Block);
    // Move up each later entry that the hole would cut off from its home.
    for (size_t At = wrap(Hole + 1); Slots[At].Address; At = wrap(At + 1))
      if (wrap(At - home(Slots[At].Address)) >= wrap(At - Hole)) {
        Slots[Hole] = Slots[At];
        Hole = At;
      }
    Slots[Hole] = {};
    return Size;
  }

  template <class Visitor> void forEachBlock(Visitor Visit) const {
    for (size_t At = 0; At < Capacity; ++At)
      if (Slots[At].Address)
        Visit(Slots[At]);
  }

private:
  static constexpr size_t SmallestSlab = 4096;

  LiveBlock *Slots = nullptr;
  size_t Capacity = 0;

  size_t wrap(size_t At) const { return At & (Capacity - 1); }
  size_t home(uint64_t Address) const { return wrap(Address * 0x9e3779b97f4a7c15 >> 32); }

  size_t find(uintptr_t Address) const {
    size_t At = home(Address);
    while (Slots[At].Address && Slots[At].Address != Address)
      At = wrap(At + 1);
    return At;
  }

  void grow() {
    const Heap Old = *this;
    Capacity = std::max<size_t>(2 * Capacity, 1 << 16);
    Slots = mapArray<LiveBlock>(Capacity, MAP_PRIVATE);
    Old.forEachBlock([&](LiveBlock Block) { Slots[find(Block.Address)] = Block; });
    if (Old.Slots)
      munmap(Old.Slots, Old.Capacity * sizeof(LiveBlock));
  }
};

inline Heap TheHeap;

} // namespace probe

// A build tree's flags may hide symbols, and libLLVM must find these.
#pragma GCC visibility push(default)
extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

void *malloc(size_t Size) noexcept { return probe::TheHeap.add(__libc_malloc(Size), Size); }

void *calloc(size_t Count, size_t Each) noexcept {
  return probe::TheHeap.add(__libc_calloc(Count, Each), Count * Each, Count * Each);
}

// One call. As for the variants, the footprint's peak holds both blocks if one is copied to the
// other. A block with a mapping of its own, whose usable size is a multiple of 16, is remapped.
void *realloc(void *Block, size_t Size) noexcept {
  probe::Heap &Heap = probe::TheHeap;
  if (Heap.FreesNothing && Block)
    return memcpy(__libc_malloc(Size), Block, std::min(Size, malloc_usable_size(Block)));
  if (!Heap.Recording)
    return __libc_realloc(Block, Size);
  bool IsMapped = malloc_usable_size(Block) % 16 == 0;
  uint64_t Before = Heap.Footprint.Level;
  size_t Kept = Heap.remove(Block);
  uint64_t Old = Before - Heap.Footprint.Level;
  void *Moved = __libc_realloc(Block, Size);
  Heap.HeldDuringCopy = Moved != Block && !IsMapped ? Old : 0;
  Heap.Footprint.add(Heap.HeldDuringCopy);
  Heap.add(Moved, Size, Kept);
  // The recording may have ended at this very allocation.
  if (Heap.Recording)
    Heap.Footprint.Level -= std::exchange(Heap.HeldDuringCopy, 0);
  return Moved;
}

void *memalign(size_t Align, size_t Size) noexcept {
  return probe::TheHeap.add(__libc_memalign(Align, Size), Size, 0, Align);
}

void *aligned_alloc(size_t Align, size_t Size) noexcept { return memalign(Align, Size); }

int posix_memalign(void **Block, size_t Align, size_t Size) noexcept {
  return (*Block = memalign(Align, Size)) ? 0 : ENOMEM;
}

void free(void *Block) noexcept {
  probe::TheHeap.remove(Block);
  if (!probe::TheHeap.FreesNothing)
    __libc_free(Block);
}
}

// The C++ library's aligned forms round the size up before malloc sees it. Its other forms, and
// all of its deletes, go straight to the functions above.
void *operator new(size_t Size, std::align_val_t Align, const std::nothrow_t &) noexcept {
  return memalign(static_cast<size_t>(Align), Size);
}

void *operator new(size_t Size, std::align_val_t Align) {
  if (void *Block = operator new(Size, Align, std::nothrow))
    return Block;
  abort();
}
#pragma GCC visibility pop
