#include "engine/engine_clock.h"

#include <condition_variable>
#include <ctime>

namespace takens {

EngineClock& EngineClock::System() {
  static EngineClock clock;
  return clock;
}

EngineClock::Duration EngineClock::ThreadTime() const {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

void EngineClock::Sleep(Duration time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace takens
