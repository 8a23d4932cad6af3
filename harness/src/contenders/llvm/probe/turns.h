// The program's side of paired timing: it stays alive, and runs a workload when it is given a turn.
// subject/src/turns.rs describes the lines that are exchanged.
#pragma once

#include "load.h"

#include <ctime>
#include <sys/wait.h>

namespace probe {

// The runs of one workload.
struct Runs {
  const char *Workload;
  uint64_t Operations;
  SmallVector<std::pair<uint64_t, uint64_t>, 16> Readings = {};
  // In their place, for a hot or a cold run.
  std::vector<uint64_t> SegmentsNs = {};

  template <class Work> void measure(Work Run) {
    uint64_t Start = readClock();
    Run();
    uint64_t End = readClock();
    Readings.emplace_back(Start, End);
  }

  static inline bool IsUnderCachegrind = false;

private:
  // Processor time, or a process that ended at once and so left Cachegrind's counts in a file.
  [[gnu::noinline]] static uint64_t readClock() {
    if (!IsUnderCachegrind) {
      timespec Time;
      clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Time);
      return Time.tv_sec * uint64_t(1000000000) + Time.tv_nsec;
    }
    pid_t Child = fork();
    if (Child == 0)
      _exit(0);
    waitpid(Child, nullptr, 0);
    return std::max(Child, 0);
  }
};

inline void say(const Twine &Line) {
  outs() << Line << '\n';
  outs().flush();
}

inline void answer(ArrayRef<Runs> All) {
  json::Array List;
  for (const Runs &Each : All) {
    json::Array Readings;
    for (auto [Start, End] : Each.Readings)
      Readings.push_back(json::Array{Start, End});
    List.push_back(json::Object{{"workload", Each.Workload},
                                {"operations", Each.Operations},
                                {"readings", std::move(Readings)},
                                {"segments_ns", Each.SegmentsNs}});
  }
  outs() << json::Value(std::move(List));
  say("");
}

} // namespace probe
