#include "service/output.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/wall_clock.h"
#include "text/printable.h"
#include "wire/encoder.h"

namespace takens {
namespace {

// libzmq counts messages, but what a stalled subscriber must not exhaust is memory.
int PublishQueueMessages(const Config& config) {
  constexpr size_t kBudgetBytes = 64 << 20;
  constexpr size_t kOverheadBytes = 300;
  const size_t message_bytes = config.streams.largest_forecast() * sizeof(double) + kOverheadBytes;
  return config.daemon.startup.publish_queue.value_or(std::max<size_t>(kBudgetBytes / message_bytes, 256));
}

Encoder& ThreadEncoder() {
  thread_local Encoder encoder;
  return encoder;
}

}  // namespace

Output::Output(ZeromqContext& context, const Config& config) {
  if (const auto& endpoint = config.daemon.startup.publish) {
    publisher_.emplace(context, *endpoint, PublishQueueMessages(config));
  }
}

void Output::OnForecast(std::string_view stream, const Forecast& forecast) {
  if (!publisher_) return;
  const auto [topic, payload] = ThreadEncoder().Encode(stream, forecast);
  publisher_->Send(topic, payload);
}

void Output::OnEvent(std::string_view stream, const Event& event) {
  if (spdlog::should_log(spdlog::level::debug)) spdlog::debug("stream {}: {}", Quoted(stream), event.detail);
  if (!publisher_) return;
  const auto [topic, payload] = ThreadEncoder().Encode(stream, event, WallTimeNs());
  publisher_->Send(topic, payload);
}

void Output::OnBackfill(std::string_view stream, const BackfillReport& report) {
  const std::optional<std::string> more = backfill_log_.Admit();
  if (!more) return;
  spdlog::info("stream {}: a backfill kept {} rows and discarded {}{}{}{}", Quoted(stream), report.kept,
               report.discarded(), report.refusal.empty() ? "" : ": ", report.refusal, *more);
}

void Output::OnLoss(std::string_view stream, std::string_view what) {
  if (const auto more = loss_log_.Admit())
    spdlog::warn("stream {}: {}{}", Quoted(stream), Printable(what), *more);
}

void Output::Tick() {
  if (publisher_) publisher_->Tidy();
}

}  // namespace takens
