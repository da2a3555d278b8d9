#pragma once

#include <functional>
#include <stdexcept>
#include <string>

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

}  // namespace takens
