#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>
#include <zmq.hpp>

#include "takens/v1/takens.pb.h"

namespace takens::bench {

// Streams that send their readings in turn, one message each, and a subscriber to their forecasts.
class Sensors {
 public:
  struct Options {
    std::string ingest;
    std::string publish;
    std::string signals_path;  // Doubles: `signals` rows of one length. Stream i plays row i % signals.
    size_t signals = 1;
    size_t first_stream = 0;
    size_t streams = 1;
    size_t first_step = 0;
    size_t batch = 1;  // Readings in a message.
  };

  // Returns once the subscription is in force.
  explicit Sensors(Options options);

  void Send();
  // The stream that the next forecast is of, counted from the first. Empty if none comes in time.
  std::optional<size_t> Receive(std::chrono::milliseconds timeout);

  size_t streams() const { return options_.streams; }
  size_t sent() const { return sent_; }
  size_t received() const { return received_; }
  bool round_complete() const { return sent_ % options_.streams == 0; }
  size_t next_step() const { return options_.first_step + sent_ / options_.streams * options_.batch; }
  std::chrono::steady_clock::time_point last_received() const { return last_received_; }
  size_t forecast_bytes() const { return forecast_bytes_; }

 private:
  void SendBatch();
  bool ReceiveFrames(std::chrono::milliseconds timeout);

  const Options options_;
  std::vector<double> readings_;
  std::vector<std::string> names_;
  zmq::context_t context_;
  zmq::socket_t out_{context_, ZMQ_PUSH};
  zmq::socket_t in_{context_, ZMQ_SUB};
  std::chrono::milliseconds timeout_{-1};
  v1::SampleBatch batch_;
  v1::Samples& samples_ = *batch_.add_streams();
  zmq::message_t topic_;
  zmq::message_t payload_;
  size_t sent_ = 0;
  size_t received_ = 0;
  size_t forecast_bytes_ = 0;
  std::chrono::steady_clock::time_point last_received_;
};

}  // namespace takens::bench
