#include "service/feed.h"

#include <spdlog/spdlog.h>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens {

Feed::Feed(SourceSettings settings, Overlap overlap, bool connected, Destination destination,
           FeedContext context)
    : settings_(std::move(settings)),
      overlap_(std::move(overlap)),
      label_(Printable(settings_.endpoint)),
      is_mqtt_(settings_.is_mqtt()),
      destination_(std::move(destination)),
      totals_(context.totals),
      sensors_(context.sensors),
      failures_(context.failures),
      further_horizons_(std::move(context.further_horizons)),
      decoder_(settings_.payload, sensors_),
      retained_(settings_.payload, sensors_, std::move(context.holds)),
      connected_(connected) {}

std::string_view Feed::OnMessage(const Delivery& message) {
  const DecodedBatch& batch = decoder_.Decode(message.topic, message.payload, message.stamp_ns());
  error_ = batch.error();
  bool wanted = false;
  for (size_t i = 0; i < batch.size(); ++i) {
    Input input = batch[i];
    if (!settings_.Takes(input.stream, message.topic)) {
      totals_.filtered_samples += input.samples.values.size();
      continue;
    }
    wanted = true;
    input.samples.arrival_ns = message.arrival_ns;
    if (!overlap_.Takes(input.stream, message.topic, sensors_, failures_)) {
      totals_.filtered_samples += input.samples.values.size();
    } else if (message.retained && !retained_.Fit(input, message)) {
      totals_.retained_skipped_samples += input.samples.values.size();
    } else {
      if (!message.retained && is_mqtt_) retained_.NoteLive(input.stream, message);
      if (input.samples.reset) sensors_.Forget(input.stream);
      SubmitWithCopies(input);
    }
  }
  if (const auto more = wanted && !batch.notice().empty() ? notice_log_.Admit() : std::nullopt)
    spdlog::warn("{}: {}{}", label_, batch.notice(), *more);
  if (!error_.empty() && !wanted && settings_.LeavesOutTopic(message.topic)) error_.clear();
  if (error_.empty()) CountMessage();
  return error_;
}

// Copies are made before the journal, so each stream is saved and replayed alone.
void Feed::SubmitWithCopies(Input input) {
  const std::string_view sensor = input.stream;
  if (!Submit(input, sensor)) return;
  for (const FurtherHorizon& further : further_horizons_(sensor)) {
    const std::string stream = further.StreamOf(sensor);
    input.stream = stream;
    Submit(input, sensor);
  }
}

// Returns whether the input is well formed.
bool Feed::Submit(const Input& input, std::string_view sensor) {
  if (std::string cause =
          destination_.validate ? destination_.validate(input, sensor, settings_.payload) : "";
      !cause.empty()) {
    if (error_.empty()) error_ = std::move(cause);
    return false;
  }
  const Admission admission = destination_.submit(input);
  if (admission != Admission::kAccepted) NoteRefusal(admission, input.stream);
  return admission == Admission::kAccepted || IsOverLimit(admission);
}

void Feed::NoteRefusal(Admission admission, std::string_view stream) {
  if (!IsOverLimit(admission)) {
    if (error_.empty()) error_ = fmt::format("stream {}: {}", Quoted(stream), takens::Describe(admission));
  } else if (const auto more = limit_log_.Admit()) {
    spdlog::warn("{}: refused the stream {}: {}{}", label_, Quoted(stream), takens::Describe(admission),
                 *more);
  }
}

void Feed::CountMessage() {
  ++messages_;
  ++totals_.messages;
}

void Feed::OnMalformed(std::string_view cause, std::string_view peer) {
  if (const auto more = malformed_log_.Admit()) {
    spdlog::warn("{}: malformed message{}{}: {}{}", label_, peer.empty() ? "" : " from ", Printable(peer),
                 cause, *more);
  }
  const std::scoped_lock lock(last_error_mutex_);
  last_error_ = cause;
  ++malformed_messages_;
  ++totals_.malformed_messages;
  CountMessage();
}

void Feed::OnOverflow(uint64_t messages) {
  totals_.overflow_dropped_messages += messages;
  if (const auto more = limit_log_.Admit())
    spdlog::warn("{}: dropped {} messages that came faster than they could be taken{}", label_, messages,
                 *more);
}

void Feed::OnConnected() {
  connected_ = true;
  overlap_.NoteConnection(true, failures_);
  disconnection_.clear();
  if (const auto more = connection_log_.Admit()) spdlog::info("{}: connected{}", label_, *more);
}

void Feed::OnNewSession() {
  if (const auto more = session_log_.Admit())
    spdlog::info(
        "{}: the broker has no session for this URL and user, so earlier messages were not kept for it{}",
        label_, *more);
}

void Feed::OnDisconnected(std::string_view cause) {
  connected_ = false;
  overlap_.NoteConnection(false, failures_);
  retained_.EndConnection();
  if (std::exchange(disconnection_, cause) == cause) return;
  if (const auto more = connection_log_.Admit())
    spdlog::warn("{}: reconnecting, since {}{}", label_, cause, *more);
}

void Feed::Describe(v1::SourceStatus& status) const {
  status.set_endpoint(label_);
  status.set_format(FormatName(settings_.payload.format));
  status.set_connected(connected_);
  const std::scoped_lock lock(last_error_mutex_);
  status.set_messages(messages_);
  status.set_malformed_messages(malformed_messages_);
  status.set_last_error(last_error_);
}

}  // namespace takens
