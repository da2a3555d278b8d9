#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "config/address.h"
#include "http/exchange.h"

namespace takens {

// HTTP/1.1 on a thread for the sockets and one for each slow lane, with every resource bounded: connections,
// headers, time and unsent bytes.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&, const std::stop_token&)>;
  using Sorter = Lane (*)(const HttpRequest&);

  // Binds, or throws std::runtime_error. Connections wait until Start.
  HttpServer(const HostPort& address, Handler handler, Sorter lane_of);
  ~HttpServer();

  void Start();
  // As bound, so with the real port.
  const HostPort& address() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace takens
