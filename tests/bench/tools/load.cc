// The load generator, for the daemon and the relay alike. frame/load.py runs it, and names its arguments.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "sensors.h"

namespace takens::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kPatience = 5s;

double SecondsSince(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

// One message at a time, with a pause after each answer. Returns the round trips.
std::vector<double> TakeTurns(Sensors& sensors, double seconds, double pause_s) {
  std::vector<double> trips;
  for (const auto start = Clock::now(); SecondsSince(start) < seconds || !sensors.round_complete();) {
    const auto sent = Clock::now();
    sensors.Send();
    if (!sensors.Receive(kPatience)) break;
    trips.push_back(SecondsSince(sent));
    std::this_thread::sleep_for(Seconds(pause_s));
  }
  return trips;
}

// As fast as the answers come, with at most `window` messages unanswered. At least one round.
void Saturate(Sensors& sensors, double seconds, size_t window) {
  const auto start = Clock::now();
  for (bool more = true; more || sensors.received() < sensors.sent();) {
    while (more && sensors.sent() - sensors.received() < window) {
      sensors.Send();
      more = !sensors.round_complete() || SecondsSince(start) < seconds;
    }
    // Sending a quarter of the window at a time lets libzmq fill its packets.
    for (size_t n = std::min(window / 4 + 1, sensors.sent() - sensors.received()); n > 0; --n) {
      if (!sensors.Receive(kPatience)) return;
    }
  }
}

// Each stream at `hz`, evenly staggered, whether or not answers come. Returns the delays from when each
// message was due, so that a sender that is held up hides nothing.
std::vector<double> KeepPace(Sensors& sensors, double seconds, double hz) {
  const auto streams = static_cast<double>(sensors.streams());
  const size_t total = static_cast<size_t>(seconds * hz) * sensors.streams();
  std::vector<size_t> answers(sensors.streams());
  std::vector<double> delays;
  const auto start = Clock::now();
  while (sensors.received() < total) {
    const auto due = std::min(total, 1 + static_cast<size_t>(SecondsSince(start) * hz * streams));
    while (sensors.sent() < due) sensors.Send();
    std::optional<size_t> stream = sensors.Receive(due == total ? 1s : 1ms);
    if (!stream && due == total) break;
    for (; stream; stream = sensors.Receive(0ms)) {
      const double round = static_cast<double>(answers[*stream]++) + static_cast<double>(*stream) / streams;
      delays.push_back(SecondsSince(start) - round / hz);
    }
  }
  return delays;
}

double Quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

void Run(const std::vector<std::string>& words) {
  const auto count = [&](size_t index) { return std::stoul(words.at(index)); };
  const std::string& pattern = words.at(0);
  const double setting = std::stod(words.at(1));
  const double seconds = std::stod(words.at(2));
  Sensors sensors({words.at(3), words.at(4), words.at(5), count(6), count(7), count(8), count(9), count(10)});

  const auto start = Clock::now();
  std::vector<double> delays;
  if (pattern == "turns") delays = TakeTurns(sensors, seconds, setting);
  if (pattern == "saturate") Saturate(sensors, seconds, static_cast<size_t>(setting));
  if (pattern == "pace") delays = KeepPace(sensors, seconds, setting);
  const double elapsed = Seconds(sensors.last_received() - start).count();
  fmt::print(R"({{"seconds": {}, "sent": {}, "received": {}, "next_step": {}, "forecast_bytes": {}, )"
             R"("median_s": {}, "p99_s": {}}})"
             "\n",
             elapsed, sensors.sent(), sensors.received(), sensors.next_step(), sensors.forecast_bytes(),
             Quantile(delays, 0.5), Quantile(delays, 0.99));
}

}  // namespace
}  // namespace takens::bench

int main(int argc, char** argv) try {
  takens::bench::Run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "load: %s\n", error.what());
  return 1;
}
