#include "http/server.h"

#include <fmt/format.h>
#include <pthread.h>

#include <boost/asio/io_context.hpp>
#include <thread>

#include "http/connection.h"

namespace takens {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr size_t kMaxConnections = 256;
constexpr std::chrono::milliseconds kAcceptRetryDelay(100);  // So that a lasting failure does not spin.

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const HostPort& address, Handler handler, Sorter lane_of)
      : pool_{std::move(handler), lane_of, &small_lane_, &large_lane_},
        acceptor_(io_, Tcp::endpoint(asio::ip::make_address(address.host), address.port)),
        address_{address.host, acceptor_.local_endpoint().port()} {}

  void Start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), "http");
      const std::stop_callback on_stop(stop, [this] { io_.stop(); });
      pool_.stop = stop;
      Accept();
      io_.run();
    });
  }

  const HostPort& address() const { return address_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, Tcp::socket socket) {
      if (error) {  // Out of descriptors, most likely.
        pause_.expires_after(kAcceptRetryDelay);
        return pause_.async_wait([this](error_code) { Accept(); });
      }
      // Idle clients give way, so that they cannot lock a health check out.
      if (pool_.open.size() == kMaxConnections) pool_.open.front()->Close();
      std::make_shared<HttpConnection>(std::move(socket), pool_)->ReadRequest();
      Accept();
    });
  }

  HttpConnection::Pool pool_;  // Outlives the connections, which io_ holds.
  asio::io_context io_{1};
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_{io_};
  HostPort address_;
  asio::thread_pool small_lane_{1};  // These hold connections too, so they end before io_.
  asio::thread_pool large_lane_{1};
  std::jthread thread_;
};

HttpServer::HttpServer(const HostPort& address, Handler handler, Sorter lane_of) {
  try {
    listener_ = std::make_unique<Listener>(address, std::move(handler), lane_of);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot bind --http {}: {}", address.ToString(), error.code().message()));
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::Start() { listener_->Start(); }

const HostPort& HttpServer::address() const { return listener_->address(); }

}  // namespace takens
