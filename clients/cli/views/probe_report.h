#pragma once

#include <set>
#include <string>

#include "config/stream_rules.h"
#include "service_config/source_settings.h"
#include "transport/inlet.h"
#include "wire/decoder.h"

namespace takens::cli {

// Prints each message of a source, and what the daemon would make of it.
class ProbeReport final : public InletListener {
 public:
  // It ignores what comes after `most_messages`.
  ProbeReport(SourceSettings source, StreamRules rules, uint64_t most_messages);

  std::string_view OnMessage(const Delivery& message) override;
  void OnMalformed(std::string_view cause, std::string_view peer) override;
  void OnOverflow(uint64_t messages) override;
  void OnConnected() override;
  void OnDisconnected(std::string_view cause) override;

  bool done() const { return messages_ >= most_messages_; }
  bool has_connected() const { return has_connected_; }
  // Why the latest attempt to connect failed, if that is known.
  const std::string& failure() const { return failure_; }
  uint64_t messages() const { return messages_; }
  uint64_t samples() const { return samples_; }
  std::string Summary() const;

 private:
  std::string InputLine(const Input& input, const Delivery& message);
  // Flags that would read a JSON payload, unless they have been suggested before.
  std::string Suggestion(const Delivery& message, bool with_map);

  const SourceSettings source_;
  const StreamRules rules_;
  const uint64_t most_messages_;
  SensorRegister sensors_;
  Decoder decoder_;
  bool has_connected_ = false;
  std::string failure_;
  uint64_t messages_ = 0;
  uint64_t malformed_ = 0;
  uint64_t samples_ = 0;
  std::set<std::string, std::less<>> streams_;
  std::set<std::string> suggested_;
};

}  // namespace takens::cli
