#include "zeromq/host_lookup.h"

#include <fmt/format.h>
#include <netdb.h>

#include <memory>
#include <thread>

#include "text/ascii.h"
#include "text/printable.h"

namespace takens {
namespace {

// IPv4 only, as libzmq has it: "localhost" must not mean ::1, where most publishers do not listen.
HostLookup::Answer LookUp(const HostPort& address) {
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  int error = getaddrinfo(address.host.c_str(), nullptr, &wanted, &found);
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  char host[NI_MAXHOST];
  if (error == 0)
    error = getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  if (error == 0) return {.endpoint = fmt::format("tcp://{}:{}", host, address.port)};
  return {.failure = fmt::format("the lookup of {} failed: {}", Quoted(address.host), gai_strerror(error))};
}

}  // namespace

std::optional<HostLookup> HostLookup::For(const std::string& endpoint) {
  std::string_view rest = endpoint;
  if (!Consume(rest, "tcp://") || rest.starts_with('[')) return std::nullopt;
  std::optional<HostPort> address = ParseHostPort(rest);
  if (!address || IsIpAddress(address->host)) return std::nullopt;
  return HostLookup(*std::move(address));
}

void HostLookup::Start(Clock::time_point now) {
  if (answer_.valid() || now < next_at_) return;
  std::packaged_task<Answer()> task([address = address_] { return LookUp(address); });
  std::future<Answer> answer = task.get_future();
  std::thread(std::move(task)).detach();  // A lookup cannot be cut short, and a stop must not wait for it.
  answer_ = std::move(answer);
}

std::optional<HostLookup::Answer> HostLookup::TakeAnswer(Clock::time_point now) {
  constexpr std::chrono::milliseconds kPause{500};  // As between attempts to connect.
  if (!answer_.valid() || answer_.wait_for(Clock::duration::zero()) != std::future_status::ready)
    return std::nullopt;
  next_at_ = now + kPause;
  return answer_.get();
}

}  // namespace takens
