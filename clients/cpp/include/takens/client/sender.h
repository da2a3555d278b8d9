#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "takens/client/connection.h"

namespace takens::client {

// Throws std::invalid_argument unless `name` is 1 to 255 bytes of UTF-8 with no zero byte.
void CheckStreamName(std::string_view name);

// Sends samples to the daemon's ingest socket, and waits whenever the daemon is behind. For one thread.
// It outlasts the daemon's clean stops: what the daemon had not taken is sent again when it is back.
//
//   Sender sender;
//   sender.Send("tank", values, times_ns);
//   sender.Close();
class Sender {
 public:
  // Throws Error unless the daemon answers in time.
  explicit Sender(const std::string& endpoint = kDefaultIngestEndpoint, const ConnectOptions& options = {});
  // Drops whatever has not left yet: call Close first.
  ~Sender();

  // `times_ns` has a Unix time for each value, or is empty for consecutive steps. One forecast follows
  // each 50,000 values or part thereof.
  // These three throw Error once the connection has broken otherwise, as by a kill, since earlier samples may
  // be lost; carry on with a new Sender.
  void Send(std::string_view stream, std::span<const double> values, std::span<const int64_t> times_ns = {});
  // Puts old samples, given oldest first, beneath the stream. Returns the id of its report in StreamStatus.
  uint64_t Backfill(std::string_view stream, std::span<const double> values,
                    std::span<const int64_t> times_ns = {});
  // Drops the stream's history and models.
  void Forget(std::string_view stream);
  // Takes it off the daemon's list too.
  void Remove(std::string_view stream);

  // Returns once the daemon has taken everything sent, and throws Error if it has not. For a daemon that has
  // stopped it waits a minute, or the timeout if that is longer, and may then be called again.
  void Close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace takens::client
