#include "http/server.h"

#include <fmt/format.h>
#include <pthread.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <list>
#include <thread>

#include "text/printable.h"

namespace takens {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using IoError = boost::system::error_code;

constexpr size_t kMaxConnections = 256;
constexpr size_t kMaxHeaderBytes = 8192;
constexpr size_t kMaxUnsentBytes = 128 << 20;
constexpr std::chrono::seconds kPatience(30);  // To send a request, and again to take the response.

std::string ResponseHeader(const HttpResponse& response, bool keep_alive) {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: {}\r\n{}{}\r\n",
      response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
      response.content_type, response.body.size(), keep_alive ? "keep-alive" : "close",
      response.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "",
      response.status == 405 ? "Allow: GET, HEAD\r\n" : "");
}

class Connection;

// What the connections share.
struct Commons {
  HttpServer::Handler handler;
  std::stop_token stop;
  std::list<Connection*> open;  // The one that has waited longest since a request comes first.
  size_t unsent_bytes = 0;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, Commons& commons)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        commons_(commons),
        place_(commons.open.insert(commons.open.end(), this)) {}
  ~Connection() { Close(); }

  void ReadRequest() {
    if (!socket_.is_open()) return;
    SetDeadline();
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    http::async_read_header(socket_, buffer_, *parser_,
                            [self = shared_from_this()](IoError error, size_t) { self->OnRequest(error); });
  }

  // Ends the pending operations, and with them this object.
  void Close() {
    if (!socket_.is_open()) return;
    IoError ignored;
    std::ignore = socket_.close(ignored);
    commons_.open.erase(place_);
    commons_.unsent_bytes -= response_.size();
  }

 private:
  void SetDeadline() {
    timer_.expires_after(kPatience);
    timer_.async_wait([weak = weak_from_this()](IoError cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->Close();
    });
  }

  void OnRequest(IoError error) {
    if (!socket_.is_open() || error == http::error::end_of_stream) return;
    if (error == http::error::header_limit) return Send(HttpError(431, "the request's header is over 8 KiB"));
    if (error) return Send(HttpError(400, "this is not an HTTP request: " + error.message()));
    commons_.open.splice(commons_.open.end(), commons_.open, place_);

    const http::request<http::empty_body>& message = parser_->get();
    const size_t hosts = message.count(http::field::host);
    if (hosts > 1 || (hosts == 0 && message.version() >= 11))
      return Send(HttpError(400, "send one Host header"));
    HttpRequest request{.method = message.method_string(),
                        .target = message.target(),
                        .authorization = message[http::field::authorization]};
    if (hosts == 1) request.host = std::string_view(message[http::field::host]);
    // No route reads a body, so a request that has one is the connection's last.
    Send(Answer(request), parser_->is_done() && message.keep_alive(), message.method() == http::verb::head);
  }

  HttpResponse Answer(const HttpRequest& request) {
    try {
      return commons_.handler(request, commons_.stop);
    } catch (const std::exception& failure) {
      return HttpError(500, Printable(failure.what()));
    }
  }

  void Send(const HttpResponse& response, bool keep_alive = false, bool header_only = false) {
    response_ = ResponseHeader(response, keep_alive);
    if (!header_only) response_ += response.body;
    commons_.unsent_bytes += response_.size();
    while (commons_.unsent_bytes > kMaxUnsentBytes && commons_.open.front() != this)
      commons_.open.front()->Close();
    SetDeadline();
    asio::async_write(socket_, asio::buffer(response_),
                      [self = shared_from_this(), keep_alive](IoError error, size_t) {
                        if (error || !self->socket_.is_open()) return;
                        self->commons_.unsent_bytes -= std::exchange(self->response_, {}).size();
                        if (keep_alive) return self->ReadRequest();
                        std::ignore = self->socket_.shutdown(Tcp::socket::shutdown_send, error);
                        self->Discard();
                      });
  }

  // Closing with input unread would reset the connection, and the client might never see the response.
  void Discard() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kMaxHeaderBytes),
                            [self = shared_from_this()](IoError error, size_t) {
                              if (!error) self->Discard();
                            });
  }

  Tcp::socket socket_;
  asio::steady_timer timer_;
  Commons& commons_;
  std::list<Connection*>::iterator place_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::empty_body>> parser_;
  std::string response_;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const HostPort& address, Handler handler)
      : commons_{std::move(handler)},
        acceptor_(io_, Tcp::endpoint(asio::ip::make_address(address.host), address.port)),
        address_{address.host, acceptor_.local_endpoint().port()} {}

  void Start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), "http");
      const std::stop_callback on_stop(stop, [this] { io_.stop(); });
      commons_.stop = stop;
      Accept();
      io_.run();
    });
  }

  const HostPort& address() const { return address_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](IoError error, Tcp::socket socket) {
      if (error) {  // Out of descriptors, most likely.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](IoError) { Accept(); });
      }
      // Idle clients give way, so that they cannot lock a health check out.
      if (commons_.open.size() == kMaxConnections) commons_.open.front()->Close();
      std::make_shared<Connection>(std::move(socket), commons_)->ReadRequest();
      Accept();
    });
  }

  Commons commons_;  // Outlives the connections, which io_ holds.
  asio::io_context io_{1};
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_{io_};
  HostPort address_;
  std::jthread thread_;
};

HttpServer::HttpServer(const HostPort& address, Handler handler) {
  try {
    listener_ = std::make_unique<Listener>(address, std::move(handler));
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot bind --http {}: {}", address.ToString(), error.code().message()));
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::Start() { listener_->Start(); }

const HostPort& HttpServer::address() const { return listener_->address(); }

}  // namespace takens
