#include "zeromq/peer.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <string_view>

namespace takens {
namespace {

// libzmq may have closed it already, and closing a copy of some file would drop that file's locks.
int CopyIfSocket(int descriptor) {
  struct stat status;
  const bool is_socket = fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
  return is_socket ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
}

}  // namespace

Peer::Peer(Place where) : place(where), descriptor_(CopyIfSocket(where.first)) {}

Peer::~Peer() { close(descriptor_); }

bool Peer::HasEnded() const {
  char next = 0;
  return recv(descriptor_, &next, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}

std::optional<int> Peer::BlockedBytes() const {
  pollfd room{.fd = descriptor_, .events = POLLOUT};
  int bytes = 0;
  if (poll(&room, 1, 0) != 0 || ioctl(descriptor_, SIOCOUTQ, &bytes) != 0) return std::nullopt;
  return bytes;
}

void Peer::EndOutput() const { shutdown(descriptor_, SHUT_WR); }

void Peer::SayFarewell() const {
  // The client's libzmq lets go of the connection within one read of 8192 bytes, and leaves the end to the
  // client.
  constexpr size_t kFarewellBytes = 9000;
  constexpr uint8_t kLongFrameFlag = 2;
  constexpr std::string_view kMark = "takens/1";
  std::array<uint8_t, kFarewellBytes> frame = {kLongFrameFlag};
  // The frame is a little short of this size, so any other peer just sees a connection that broke.
  boost::endian::store_big_u64(&frame[1], kFarewellBytes);
  uint8_t* const count = frame.end() - sizeof taken_messages;
  std::memcpy(count - kMark.size(), kMark.data(), kMark.size());
  boost::endian::store_big_u64(count, taken_messages);
  send(descriptor_, frame.data(), frame.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  EndOutput();
}

void Peer::HangUp() const { shutdown(descriptor_, SHUT_RDWR); }

void Peer::Cut() const {
  const linger reset{.l_onoff = 1, .l_linger = 0};
  setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  HangUp();
}

}  // namespace takens
