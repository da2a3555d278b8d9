#include "sensors.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>
#include <fstream>

namespace takens::bench {
namespace {

// As in frame/signals.py.
constexpr int64_t kFirstTimeNs = 1'700'000'000'000'000'000;
constexpr int64_t kStepNs = 1'000'000'000;

constexpr std::string_view kTopicStart = "forecast/sensor/";
constexpr std::chrono::milliseconds kGreetingWait{5};
constexpr int kMostGreetings = 6000;

}  // namespace

Sensors::Sensors(Options options)
    : options_(std::move(options)),
      readings_(std::filesystem::file_size(options_.signals_path) / sizeof(double)) {
  std::ifstream(options_.signals_path, std::ios::binary)
      .read(reinterpret_cast<char*>(readings_.data()),
            static_cast<std::streamsize>(readings_.size() * sizeof(double)));
  for (size_t i = 0; i < options_.streams; ++i) {
    names_.push_back(fmt::format("sensor/{:05}", options_.first_stream + i));
  }

  out_.set(zmq::sockopt::linger, 10'000);
  in_.set(zmq::sockopt::rcvhwm, 0);
  out_.connect(options_.ingest);
  in_.connect(options_.publish);
  in_.set(zmq::sockopt::subscribe, streams() == 1 ? "forecast/" + names_[0] : std::string(kTopicStart));
  in_.set(zmq::sockopt::subscribe, "forecast/greeting");

  samples_.set_stream("greeting");
  samples_.add_values(0);
  for (int greetings = 0; !ReceiveFrames(kGreetingWait); ++greetings) {
    if (greetings == kMostGreetings) throw std::runtime_error("nothing answers");
    SendBatch();
  }
}

void Sensors::Send() {
  const size_t stream = sent_ % streams();
  const size_t length = readings_.size() / options_.signals;
  const double* signal = &readings_[(options_.first_stream + stream) % options_.signals * length];
  samples_.Clear();
  samples_.set_stream(names_[stream]);
  for (size_t step = next_step(), end = step + options_.batch; step < end; ++step) {
    samples_.add_values(signal[step % length]);
    samples_.add_times_ns(kFirstTimeNs + static_cast<int64_t>(step) * kStepNs);
  }
  SendBatch();
  ++sent_;
}

void Sensors::SendBatch() {
  zmq::message_t message(batch_.ByteSizeLong());
  batch_.SerializeWithCachedSizesToArray(message.data<uint8_t>());
  out_.send(message, zmq::send_flags::none);
}

bool Sensors::ReceiveFrames(std::chrono::milliseconds timeout) {
  if (std::exchange(timeout_, timeout) != timeout) {
    in_.set(zmq::sockopt::rcvtimeo, static_cast<int>(timeout.count()));
  }
  return in_.recv(topic_) && in_.recv(payload_);
}

std::optional<size_t> Sensors::Receive(std::chrono::milliseconds timeout) {
  while (ReceiveFrames(timeout)) {
    const std::string_view topic = topic_.to_string_view();
    if (!topic.starts_with(kTopicStart)) continue;
    size_t stream = 0;
    std::from_chars(&topic[kTopicStart.size()], &topic.back(), stream);
    stream -= options_.first_stream;
    if (stream >= streams()) continue;
    ++received_;
    last_received_ = std::chrono::steady_clock::now();
    forecast_bytes_ = payload_.size();
    return stream;
  }
  return std::nullopt;
}

}  // namespace takens::bench
