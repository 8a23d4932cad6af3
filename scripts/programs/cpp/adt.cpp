// A graph in LLVM's containers, with its labels in an arena.

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"

#include <cstdio>
#include <vector>

#ifndef WEIGHT
#define WEIGHT uint32_t
#endif

struct Edge {
  uint32_t Target;
  WEIGHT Weight;
};

struct Vertex {
  llvm::SmallVector<Edge, 2> Edges;
  const char *Label;
};

struct Rank {
  uint64_t Depth, Height;
};

struct Graph {
  std::vector<std::unique_ptr<Vertex>> Vertices;
  llvm::DenseMap<const Vertex *, Rank> Ranks;
  llvm::BumpPtrAllocator Labels;
};

int main() {
  auto Whole = std::make_unique<Graph>();
  size_t Edges = 0;
  for (uint32_t Index = 0; Index < 90000; ++Index) {
    auto New = std::make_unique<Vertex>();
    New->Label = Whole->Labels.Allocate<char>(20);
    for (uint32_t Target = 0; Target < Index % 9; ++Target, ++Edges)
      New->Edges.push_back({Target, Index});
    Whole->Ranks[New.get()] = {};
    Whole->Vertices.push_back(std::move(New));
  }
  for (size_t Index = 0; Index < Whole->Vertices.size(); Index += 7)
    Whole->Ranks.erase(Whole->Vertices[Index].get());
  printf("Vertex %zu\nEdge %zu\nRank %u\n", Whole->Vertices.size(), Edges, Whole->Ranks.size());
}
