#pragma once

#include <optional>
#include <string>

#include "config/config.h"
#include "engine/sink.h"
#include "service/log_throttle.h"
#include "zeromq/publisher.h"

namespace takens {

// Carries the engine's results to the publish socket and the log, on the thread that made them.
class Output final : public Sink {
 public:
  Output(ZeromqContext& context, const Config& config);

  void OnForecast(std::string_view stream, const Forecast& forecast) override;
  void OnEvent(std::string_view stream, const Event& event) override;
  void OnBackfill(std::string_view stream, const BackfillReport& report) override;
  void OnLoss(std::string_view stream, std::string_view what) override;

  // Call several times a second.
  void Tick();
  // Empty if the socket is off.
  std::string endpoint() const { return publisher_ ? publisher_->endpoint() : ""; }

 private:
  std::optional<Publisher> publisher_;
  LogThrottle backfill_log_;
  LogThrottle loss_log_;
};

}  // namespace takens
