#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>

#include "config/log_level.h"
#include "kafka/settings.h"

namespace takens {

// A failure that may pass. The message names the cause, and is safe for a log.
class KafkaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The topics do not fit the settings or each other, and only an operator can mend that.
class TopicMismatch : public KafkaError {
 public:
  using KafkaError::KafkaError;
};

// What every user of the cluster needs.
struct KafkaContext {
  KafkaSettings settings;
  std::function<void(LogLevel, const std::string&)> log;  // From any thread.
};

// Ends a wait that is no longer wanted.
class GaveUp : public std::exception {};

// Asked often during a long wait. Once it says no, the wait throws GaveUp.
class Patience {
 public:
  explicit Patience(std::function<bool()> lasts) : lasts_(std::move(lasts)) {}

  void Check() const {
    if (!lasts_()) throw GaveUp();
  }

  void Await(const std::function<bool()>& done) const {
    for (; !done(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) Check();
  }

 private:
  std::function<bool()> lasts_;
};

}  // namespace takens
