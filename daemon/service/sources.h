#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "mqtt/subscription.h"
#include "service/feed.h"
#include "service/source_file.h"
#include "service_config/config.h"
#include "transport/receiver.h"
#include "zeromq/subscription.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// The ingest socket and the subscriptions, each with its feed.
class Sources {
 public:
  Sources(ZeromqContext& context, Destination destination)
      : context_(context), destination_(std::move(destination)) {}

  // Reads this in place of the ingest socket, with `sensors` that the inlet saves. Call it before Configure.
  void ReplaceIngest(std::shared_ptr<Inlet> inlet, std::string name, Destination destination,
                     SensorRegister& sensors);

  // Reads what was saved of the sensors. Configure does so, if neither this nor the above came first.
  void OpenRegister(const StartupSettings& startup, Branches* branches = nullptr);

  // Opens what is new and keeps what is not, and returns the routes for the receiver. If it throws
  // std::runtime_error, nothing has changed.
  std::vector<Receiver::Route> Configure(const Config& config);

  // For the receiver's thread: frees a deleted stream for the next name.
  void Forget(std::string_view stream) { sensors_->Forget(stream); }
  // Call it a few times a second, and at a stop. Any thread may.
  void Save();
  // As SourceFile's Export and Import. Any thread may back up. Restoring opens the register anew.
  std::optional<std::string> BackUpSensors();
  void RestoreSensors(const StartupSettings& startup, std::string_view backup, Branches* branches);
  // Leaves further messages with the brokers, so that all that they have handed over can be read before a
  // stop.
  void LeaveBrokers();

  // As bound. Empty if the socket is off.
  std::string ingest_endpoint() const { return ingest_endpoint_; }
  // Any thread may call this, once configured.
  void Describe(v1::DaemonStatus& status) const;

 private:
  // What a reload cannot change without making a new inlet: for MQTT, the number of the source's session.
  // Nothing, for the ingest socket.
  using Connection = std::variant<std::monostate, SubscriptionOptions, uint64_t>;

  struct Source {
    Connection connection;
    std::shared_ptr<Inlet> inlet;
    std::shared_ptr<Feed> feed;
    MqttSubscription* mqtt = nullptr;  // The inlet, if it is one.
  };

  MqttBroker BrokerOf(const SourceSettings& settings);
  StreamRules::Resolution RulesFor(std::string_view stream) const;
  std::shared_ptr<Feed> MakeFeed(SourceSettings settings, Overlap overlap, bool connected);
  Source Ingest(SourceSettings settings);
  // Takes what it can reuse out of `old`.
  Source Subscribe(const SourceSettings& settings, Overlap overlap, std::vector<Source>& old);

  ZeromqContext& context_;
  Destination destination_;
  FeedTotals totals_;
  Overlap::Failures failures_;
  std::optional<SensorRegister> own_sensors_;
  SensorRegister* sensors_ = nullptr;
  std::optional<SourceFile> file_;
  OwnTopics own_topics_;
  std::shared_ptr<Inlet> ingest_;
  std::string ingest_name_;
  std::string ingest_endpoint_;
  std::atomic<bool> copies_inputs_ = false;  // Otherwise no input need look up its rules.
  mutable std::mutex mutex_;                 // For changing these two, and for reading them on other threads.
  StreamRules rules_;
  std::vector<Source> sources_;
};

}  // namespace takens
