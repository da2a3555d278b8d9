#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "mqtt/topics.h"
#include "service/feed.h"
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

  // Reads this in place of the ingest socket. Call it before Configure.
  void ReplaceIngest(std::shared_ptr<Inlet> inlet, std::string name, Destination destination);

  // Opens what is new and keeps what is not, and returns the routes for the receiver. If it throws
  // std::runtime_error, nothing has changed.
  std::vector<Receiver::Route> Configure(const Config& config);

  // As bound. Empty if the socket is off.
  std::string ingest_endpoint() const { return ingest_endpoint_; }
  // Any thread may call this, once configured.
  void Describe(v1::DaemonStatus& status) const;

 private:
  // What a reload cannot change without connecting afresh. Nothing, for the ingest socket.
  using Connection = std::variant<std::monostate, SubscriptionOptions, MqttBroker>;

  struct Source {
    Connection connection;
    std::shared_ptr<Inlet> inlet;
    std::shared_ptr<Feed> feed;
  };

  Source Ingest(SourceSettings settings);
  // Takes what it can reuse out of `old`.
  Source Subscribe(const SourceSettings& settings, std::vector<Source>& old);

  ZeromqContext& context_;
  Destination destination_;
  FeedTotals totals_;
  OwnTopics own_topics_;
  std::shared_ptr<Inlet> ingest_;
  std::string ingest_name_;
  std::string ingest_endpoint_;
  mutable std::mutex mutex_;  // For changing `sources_`, and for reading it on other threads.
  std::vector<Source> sources_;
};

}  // namespace takens
