#pragma once

#include <chrono>
#include <stop_token>

namespace takens {

// Every reading of the time that the engine acts on. This one is the system's, and tests override it.
class EngineClock {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;
  using Duration = std::chrono::nanoseconds;

  static EngineClock& System();
  virtual ~EngineClock() = default;

  virtual TimePoint Now() const { return std::chrono::steady_clock::now(); }
  virtual Duration UnixTime() const { return std::chrono::system_clock::now().time_since_epoch(); }
  // The processor time of the calling thread. It takes a system call.
  virtual Duration ThreadTime() const;
  virtual void Sleep(Duration time, const std::stop_token& stop);
};

}  // namespace takens
