#pragma once

#include "kafka/cancellation.h"
#include "kafka/context.h"

namespace takens {

// Repeats a query that throws KafkaError, for as long as a partition may be between leaders.
auto Retry(const Cancellation& cancellation, auto query,
           std::chrono::seconds time = std::chrono::seconds(30)) {
  const auto deadline = std::chrono::steady_clock::now() + time;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    try {
      return query();
    } catch (const TopicMismatch&) {
      throw;
    } catch (const KafkaError&) {
      if (std::chrono::steady_clock::now() > deadline) throw;
      cancellation.Check();
    }
  }
}

}  // namespace takens
