#include "connection_copy.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <string_view>

namespace takens::client {
namespace {

// A farewell ends with this mark and a big-endian count.
constexpr std::string_view kFarewellMark = "takens/1";
constexpr size_t kFarewellEndBytes = kFarewellMark.size() + sizeof(uint64_t);

std::optional<uint64_t> CountIn(std::string_view end) {
  if (end.size() != kFarewellEndBytes || !end.starts_with(kFarewellMark)) return std::nullopt;
  uint64_t count = 0;
  for (const char byte : end.substr(kFarewellMark.size())) count = count << 8 | static_cast<uint8_t>(byte);
  return count;
}

}  // namespace

ConnectionCopy::ConnectionCopy(int libzmq_descriptor)
    : descriptor_(fcntl(libzmq_descriptor, F_DUPFD_CLOEXEC, 0)) {}

ConnectionCopy::~ConnectionCopy() { close(descriptor_); }

bool ConnectionCopy::EndOutput() const {
  pollfd closed{descriptor_, POLLRDHUP, 0};
  const bool open = poll(&closed, 1, 0) == 0;
  return shutdown(descriptor_, SHUT_WR) == 0 && open;
}

ConnectionCopy::Ending ConnectionCopy::ReadToTheEnd(std::chrono::milliseconds timeout) const {
  std::string end;
  std::array<char, 4096> bytes;
  for (pollfd wanted{descriptor_, POLLIN, 0};;) {
    const ssize_t size = recv(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (size > 0) {
      end.append(bytes.data(), size);
      if (end.size() > kFarewellEndBytes) end.erase(0, end.size() - kFarewellEndBytes);
    } else if (size == 0 || errno != EAGAIN || poll(&wanted, 1, static_cast<int>(timeout.count())) == 0) {
      return {.orderly = size == 0, .taken_messages = CountIn(end)};
    }
  }
}

}  // namespace takens::client
