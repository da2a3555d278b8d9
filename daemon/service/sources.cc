#include "service/sources.h"

#include <algorithm>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens {

std::vector<Receiver::Route> Sources::Configure(const Config& config) {
  std::vector<Source> old = sources_;
  std::vector<Source> next;
  if (!config.ingest.endpoint.empty()) next.push_back(Ingest(config.ingest));
  for (const SourceSettings& settings : config.subscriptions) next.push_back(Subscribe(settings, old));

  std::vector<Receiver::Route> routes;
  routes.reserve(next.size());
  for (const auto& [subscription, feed] : next) {
    routes.push_back({subscription ? std::shared_ptr<Inlet>(subscription) : ingest_, feed});
  }
  const std::scoped_lock lock(mutex_);
  sources_ = std::move(next);
  return routes;
}

Sources::Source Sources::Ingest(SourceSettings settings) {
  if (!ingest_) ingest_ = std::make_shared<IngestSocket>(context_, settings.endpoint);
  settings.endpoint = ingest_->endpoint();
  if (!sources_.empty() && sources_.front().feed->settings() == settings) return sources_.front();
  return {nullptr, std::make_shared<Feed>(std::move(settings), true, engine_, totals_)};
}

Sources::Source Sources::Subscribe(const SourceSettings& settings, std::vector<Source>& old) {
  const SubscriptionOptions options{
      .endpoint = settings.endpoint,
      .prefixes = settings.SocketPrefixes(),
      .server_key = settings.server_key,
      .timeout = std::chrono::milliseconds(settings.timeout_ns / kMillisecondNs)};
  const auto same = std::ranges::find_if(old, [&](const Source& source) {
    return source.subscription && source.subscription->options() == options;
  });
  Source source = same == old.end() ? Source{std::make_shared<Subscription>(context_, options)}
                                    : std::exchange(*same, {});
  if (!source.feed || source.feed->settings() != settings) {
    source.feed = std::make_shared<Feed>(settings, source.feed && source.feed->connected(), engine_, totals_);
  }
  return source;
}

void Sources::Describe(v1::DaemonStatus& status) const {
  status.set_ingest_endpoint(Printable(ingest_endpoint()));
  auto& counters = *status.mutable_counters();
  counters["messages"] = totals_.messages;
  counters["malformed_messages"] = totals_.malformed_messages;
  counters["filtered_samples"] = totals_.filtered_samples;
  const std::scoped_lock lock(mutex_);
  for (const Source& source : sources_) source.feed->Describe(*status.add_sources());
}

}  // namespace takens
