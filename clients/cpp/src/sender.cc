#include "takens/client/sender.h"

#include <algorithm>
#include <random>

#include "outbox.h"
#include "takens/v1/takens.pb.h"

namespace takens::client {
namespace {

constexpr size_t kLongestNameBytes = 255;
constexpr size_t kMostSamplesInMessage = 50'000;  // Under 1 MiB, the lowest limit that a daemon can set.

void CheckTimes(std::span<const double> values, std::span<const int64_t> times_ns) {
  if (!times_ns.empty() && times_ns.size() != values.size())
    throw std::invalid_argument("give one time for each value, or none");
}

}  // namespace

void CheckStreamName(std::string_view name) {
  if (name.empty() || name.size() > kLongestNameBytes)
    throw std::invalid_argument("a stream's name must be 1 to 255 bytes long");
  v1::Samples probe;
  probe.set_stream(std::string(name));
  const google::protobuf::LogSilencer silencer;
  // protobuf, which is what the daemon reads with, checks UTF-8 when it parses.
  if (name.find('\0') != std::string_view::npos || !probe.ParseFromString(probe.SerializeAsString())) {
    throw std::invalid_argument("a stream's name must be UTF-8, with no zero byte");
  }
}

struct Sender::State {
  std::optional<Outbox> outbox;  // Until it is closed.
  v1::SampleBatch batch;
  std::string checked_name;
  std::string bytes;

  v1::Samples& Begin(std::string_view stream) {
    if (!outbox) throw std::logic_error("the Sender is closed");
    if (stream.empty() || stream != checked_name) CheckStreamName(stream);
    checked_name = stream;
    batch.Clear();
    v1::Samples& samples = *batch.add_streams();
    samples.set_stream(checked_name);
    return samples;
  }

  void SendPart(std::string_view stream, std::span<const double> values, std::span<const int64_t> times_ns,
                size_t begin, uint64_t backfill_id) {
    const size_t end = std::min(values.size(), begin + kMostSamplesInMessage);
    v1::Samples& samples = Begin(stream);
    samples.set_backfill_id(backfill_id);
    samples.mutable_values()->Add(values.data() + begin, values.data() + end);
    if (!times_ns.empty()) samples.mutable_times_ns()->Add(times_ns.data() + begin, times_ns.data() + end);
    Transmit();
  }

  void Transmit() {
    batch.SerializeToString(&bytes);
    outbox->Send(bytes);
  }
};

Sender::Sender(const std::string& endpoint, const ConnectOptions& options)
    : state_(std::make_unique<State>()) {
  state_->outbox.emplace(endpoint, options);
}

Sender::~Sender() = default;

void Sender::Send(std::string_view stream, std::span<const double> values,
                  std::span<const int64_t> times_ns) {
  CheckTimes(values, times_ns);
  for (size_t begin = 0; begin < values.size(); begin += kMostSamplesInMessage)
    state_->SendPart(stream, values, times_ns, begin, 0);
}

uint64_t Sender::Backfill(std::string_view stream, std::span<const double> values,
                          std::span<const int64_t> times_ns) {
  CheckTimes(values, times_ns);
  std::random_device entropy;
  const uint64_t id = std::uniform_int_distribution<uint64_t>(1)(entropy);
  // Each part goes beneath the one before, so the newest goes first, and is a full one.
  for (size_t end = values.size(); end > 0;) {
    const size_t begin = end - std::min(end, kMostSamplesInMessage);
    state_->SendPart(stream, values.first(end), times_ns, begin, id);
    end = begin;
  }
  return id;
}

void Sender::Forget(std::string_view stream) {
  state_->Begin(stream).set_reset(true);
  state_->Transmit();
}

void Sender::Remove(std::string_view stream) {
  v1::Samples& samples = state_->Begin(stream);
  samples.set_reset(true);
  samples.set_remove(true);
  state_->Transmit();
}

void Sender::Close() {
  if (state_->outbox) state_->outbox->Settle();
  state_->outbox.reset();
}

}  // namespace takens::client
