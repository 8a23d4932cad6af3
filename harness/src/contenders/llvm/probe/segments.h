// Timing a workload that only reads, hot or cold, as the variants' segments.rs does. A workload has
// `CanBeSampled`, `segments`, and `operations`, `warm` and `run` for one segment.
#pragma once

#include "flush.h"

#include <chrono>

namespace probe {

constexpr size_t SegmentOperations = 500, MostSegmentsInATurn = 64;

// Keeps the compiler from dropping a read whose result is not needed.
inline volatile uint64_t Checksum;

template <class Work> uint64_t nanoseconds(Work Run) {
  auto Start = std::chrono::steady_clock::now();
  Run();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - Start).count();
}

template <class Reading>
uint64_t operationsOf(const Reading &Work, size_t First = 0, size_t Stride = 1) {
  uint64_t Operations = 0;
  for (size_t Segment = First; Segment < Work.segments(); Segment += Stride)
    Operations += Work.operations(Segment);
  return Operations;
}

// Does one turn, and returns the time of each segment in it, less that of reading the clock.
// `Phase` chooses the segments. Their times are scaled to add up to a whole run's.
template <class Reading>
std::vector<uint64_t> timeSegments(Reading &Work, bool IsHot, size_t Phase) {
  size_t Count = Work.segments();
  bool IsWhole = Count == 0 || !Reading::CanBeSampled;
  size_t Stride = IsWhole ? 1 : (Count + MostSegmentsInATurn - 1) / MostSegmentsInATurn;
  size_t First = Phase % Stride;
  uint64_t Timed = std::max<uint64_t>(operationsOf(Work, First, Stride), 1);
  double Scale = double(operationsOf(Work)) / Timed;
  uint64_t Nothing = UINT64_MAX;
  for (int Each = 0; Each < 32; ++Each)
    Nothing = std::min(Nothing, nanoseconds([] {}));

  std::vector<uint64_t> Times((Count - First + Stride - 1) / Stride);
  if (!IsHot)
    flushHeap();
  for (size_t At = 0; At < Times.size(); ++At) {
    size_t Segment = First + At * Stride;
    if (IsHot)
      Work.warm(Segment);
    uint64_t Took = nanoseconds([&] { Checksum = Work.run(Segment); });
    Times[At] = (Took - std::min(Took, Nothing)) * Scale;
  }
  return Times;
}

// One whole run, with the cache as it is. Returns the sum of what it read.
template <class Reading> uint64_t runWhole(const Reading &Work) {
  uint64_t Sum = 0;
  for (size_t Segment = 0; Segment < Work.segments(); ++Segment)
    Sum += Work.run(Segment);
  return Sum;
}

} // namespace probe
