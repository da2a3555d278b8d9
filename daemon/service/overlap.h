#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "service_config/source_settings.h"
#include "wire/sensor_register.h"

namespace takens {

// Keeps one source from doubling the samples of others that get the same messages from the same broker. The
// first to feed a stream keeps it. So neither a login that sees fewer topics nor a backlog that comes sooner
// to one of them loses or repeats anything. But one that cannot connect, while a rival can, loses its
// streams.
class Overlap {
 public:
  // Of each source to connect, since it or a rival last did. All sources share it, on one thread.
  using Failures = std::map<uint64_t, int>;

  Overlap() = default;
  Overlap(const SourceSettings& source, const std::vector<SourceSettings>& all);

  // Whether this source is the one to give the stream a message on this topic.
  bool Takes(std::string_view stream, std::string_view topic, SensorRegister& sensors,
             const Failures& failures) const {
    return rivals_.empty() || Contest(stream, std::string(topic), sensors, failures);
  }
  void NoteConnection(bool connected, Failures& failures) const;

  bool operator==(const Overlap&) const = default;

 private:
  struct Rival {
    uint64_t id = 0;
    std::string filter;

    bool operator==(const Rival&) const = default;
  };

  bool Contest(std::string_view stream, const std::string& topic, SensorRegister& sensors,
               const Failures& failures) const;

  uint64_t id_ = 0;
  std::vector<Rival> rivals_;
};

}  // namespace takens
