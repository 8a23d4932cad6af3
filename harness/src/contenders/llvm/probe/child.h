// Runs a job in a process of its own, so that the probe outlives a crash of LLVM and can name it.
#pragma once

#include "curve.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace probe {

class Child {
public:
  // The job ends with `answer`, or else fails.
  template <class Job> bool run(Job Work) {
    pid_t Process = fork();
    if (Process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      notePassOnCrash();
      Work();
    }
    if (Process < 0 || waitpid(Process, &Status, 0) < 0)
      fail(Twine("cannot start a process: ") + strerror(errno));
    return Status == 0;
  }

  [[noreturn]] void answer(json::Object Result) {
    raw_fd_ostream Out(File, /*shouldClose=*/false);
    Out << json::Value(std::move(Result)) << '\n';
    Out.flush();
    _exit(0);
  }

  // One line of JSON.
  std::string printed() const {
    std::string Text(lseek(File, 0, SEEK_END), ' ');
    if (pread(File, Text.data(), Text.size(), 0) != ssize_t(Text.size()))
      fail(Twine("cannot read a process's answer: ") + strerror(errno));
    return Text;
  }

  // A job that has ended by itself has said why.
  [[noreturn]] void failAlike() const {
    if (!WIFSIGNALED(Status))
      _exit(2);
    if (WTERMSIG(Status) == SIGKILL)
      fail("LLVM was killed, which may be for lack of memory");
    fail(Twine("LLVM crashed (") + strsignal(WTERMSIG(Status)) + ") in " + CrashedIn +
         ". Run its own opt or llc on the module to see more");
  }

private:
  static constexpr size_t LongestName = 300, SignalStack = 64 << 10;
  static inline char *CrashedIn = mapArray<char>(LongestName, MAP_SHARED);
  int File = memfd_create("answer", 0);
  int Status = 0;

  static void notePassOnCrash() {
    // The stack may have overflowed.
    static char Room[SignalStack];
    stack_t Stack = {Room, 0, SignalStack};
    sigaltstack(&Stack, nullptr);
    struct sigaction Action = {};
    Action.sa_flags = SA_ONSTACK | SA_RESETHAND;
    Action.sa_handler = [](int Signal) {
      StringRef Name = TheCurve.runningName();
      if (Name.empty())
        Name = "the walk of its IR";
      *std::copy(Name.begin(), Name.end(), CrashedIn) = 0;
      raise(Signal);
    };
    for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
      sigaction(Signal, &Action, nullptr);
  }
};

} // namespace probe
