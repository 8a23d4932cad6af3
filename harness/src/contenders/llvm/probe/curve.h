// The heap while a pipeline runs, and the pass to which each allocation belongs. The clock is the
// number of allocations, so that a curve repeats. Nothing here allocates until `toJson`.
#pragma once

#include "heap.h"
#include "load.h"

namespace probe {

class Curve {
public:
  // Makes a pass, or a phase such as the load, the running one.
  void enter(StringRef Name) {
    if (Depth == MostDepth)
      fail("the pipeline nests deeper than the limit of " + Twine(MostDepth));
    settle();
    Stack[Depth++] = &named(Name);
    ++running().Runs;
    running().PeakBytes = std::max(running().PeakBytes, TheHeap.Footprint.Level);
  }

  void leave() {
    settle();
    --Depth;
  }

  // Empty before the load and after the end.
  StringRef runningName() { return Depth ? running().Name : ""; }

  void noteAllocation() {
    Pass &Running = running();
    uint64_t Level = TheHeap.Footprint.Level;
    ++Running.Allocations;
    Running.PeakBytes = std::max(Running.PeakBytes, Level);
    if (TheHeap.Calls == MostPoints * Stretch)
      halve();
    Point &Highest = Points[TheHeap.Calls / Stretch];
    if (Level > Highest.Bytes)
      Highest = {TheHeap.Calls, Level, &Running};
  }

  json::Object toJson() const {
    json::Array Line, Table;
    for (const Point &Each : Points)
      if (Each.In)
        Line.push_back(json::Object{
            {"allocations", Each.Allocations}, {"bytes", Each.Bytes}, {"pass", Each.In->Name}});
    for (const Pass &Each : ArrayRef(Passes, PassCount))
      Table.push_back(json::Object{{"name", Each.Name},
                                   {"runs", Each.Runs},
                                   {"allocations", Each.Allocations},
                                   {"peak_bytes", Each.PeakBytes},
                                   {"growth_bytes", Each.GrowthBytes}});
    return json::Object{{"curve", std::move(Line)}, {"passes", std::move(Table)}};
  }

private:
  static constexpr size_t MostPoints = 512, MostPasses = 2048, MostDepth = 256, LongestName = 256;

  // All runs of one pass, without the passes that it runs in turn.
  struct Pass {
    // A pass may own its name, and is gone when that is printed.
    char Letters[LongestName];
    StringRef Name;
    uint64_t Runs = 0, Allocations = 0, PeakBytes = 0;
    int64_t GrowthBytes = 0;
  };

  // The highest moment in one stretch of allocations.
  struct Point {
    uint64_t Allocations = 0, Bytes = 0;
    const Pass *In = nullptr;
  };

  Pass Passes[MostPasses];
  size_t PassCount = 0;
  Pass *Stack[MostDepth] = {};
  size_t Depth = 0;
  Point Points[MostPoints];
  uint64_t Stretch = 1;
  uint64_t SettledLevel = 0;

  Pass &running() { return *Stack[Depth - 1]; }

  Pass &named(StringRef Name) {
    Name = Name.take_front(LongestName);
    for (Pass &Known : MutableArrayRef(Passes, PassCount))
      if (Known.Name == Name)
        return Known;
    if (PassCount == MostPasses)
      fail("the pipeline has more kinds of pass than the limit of " + Twine(MostPasses));
    Pass &New = Passes[PassCount++];
    New.Name = StringRef(New.Letters, Name.size());
    std::copy(Name.begin(), Name.end(), New.Letters);
    return New;
  }

  // Gives the running pass the change in the heap since the last pass began or ended.
  void settle() {
    if (Depth)
      running().GrowthBytes += int64_t(TheHeap.Footprint.Level - SettledLevel);
    SettledLevel = TheHeap.Footprint.Level;
  }

  // Makes room by joining neighbouring stretches. The peak survives, as the higher of its pair.
  void halve() {
    for (size_t At = 0; At < MostPoints; At += 2)
      Points[At / 2] = Points[At + 1].Bytes > Points[At].Bytes ? Points[At + 1] : Points[At];
    std::fill(Points + MostPoints / 2, Points + MostPoints, Point());
    Stretch *= 2;
  }
};

inline Curve TheCurve;

} // namespace probe
