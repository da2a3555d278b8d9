#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>

namespace takens {

// Takes the process's signals, to be asked for rather than handled. Make it before any thread starts.
class Signals {
 public:
  enum class Request : uint8_t { kNone, kReload, kStop };

  Signals();

  Request Wait(std::chrono::microseconds timeout) const;
  // Leaves the signal pending.
  static bool StopPending();
  // Any thread may call this.
  static void AskToStop();

 private:
  sigset_t set_;
};

}  // namespace takens
