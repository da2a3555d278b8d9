#include "http/connection.h"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>

#include "text/printable.h"

namespace takens {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

constexpr size_t kMaxHeaderBytes = 8192;
constexpr size_t kMaxUnsentBytes = 128 << 20;
constexpr std::chrono::seconds kClientTimeout(30);  // To send a request, and again to take the response.

}  // namespace

void HttpConnection::ReadRequest() {
  if (!socket_.is_open()) return;
  SetDeadline();
  parser_.emplace().header_limit(kMaxHeaderBytes);
  http::async_read_header(socket_, buffer_, *parser_,
                          [self = shared_from_this()](error_code error, size_t) { self->OnRequest(error); });
}

void HttpConnection::Close() {
  if (!socket_.is_open()) return;
  closed_ = true;
  error_code ignored;
  std::ignore = socket_.close(ignored);
  pool_.open.erase(place_);
  pool_.unsent_bytes -= response_.body().size();
}

void HttpConnection::SetDeadline() {
  timer_.expires_after(kClientTimeout);
  timer_.async_wait([weak = weak_from_this()](error_code cancelled) {
    if (const auto self = weak.lock(); self && !cancelled) self->Close();
  });
}

template <class Work, class Done>
void HttpConnection::InLane(Work work, Done done) {
  if (lane_ == Lane::kAtOnce) return done(work());
  timer_.cancel();  // This wait is not the client's fault.
  // The reference moves there and back, since a connection must end on the thread of the sockets.
  boost::asio::post(*(lane_ == Lane::kSmall ? pool_.small_lane : pool_.large_lane),
                    [this, self = shared_from_this(), home = socket_.get_executor(), work, done]() mutable {
                      auto result = closed_ ? decltype(work())() : work();
                      boost::asio::post(home,
                                        [self = std::move(self), result = std::move(result), done]() mutable {
                                          if (!self->closed_) done(std::move(result));
                                        });
                    });
}

void HttpConnection::OnRequest(error_code error) {
  if (!socket_.is_open() || error == http::error::end_of_stream) return;
  if (error == http::error::header_limit) return Send(HttpError(431, "the request's header is over 8 KiB"));
  if (error) return Send(HttpError(400, "this is not an HTTP request: " + error.message()));
  pool_.open.splice(pool_.open.end(), pool_.open, place_);

  const http::request<http::empty_body>& message = parser_->get();
  const size_t hosts = message.count(http::field::host);
  if (hosts > 1 || (hosts == 0 && message.version() >= 11))
    return Send(HttpError(400, "send one Host header"));
  HttpRequest request{.method = message.method_string(),
                      .target = message.target(),
                      .authorization = message[http::field::authorization]};
  if (hosts == 1) request.host = std::string_view(message[http::field::host]);
  // No route reads a body, so a request that has one is the connection's last.
  const bool keep_alive = parser_->is_done() && message.keep_alive();
  const bool header_only = message.method() == http::verb::head;
  lane_ = pool_.lane_of(request);
  InLane([this, request] { return Answer(request); },
         [=, this](HttpResponse answer) { Send(std::move(answer), keep_alive, header_only); });
}

HttpResponse HttpConnection::Answer(const HttpRequest& request) {
  try {
    return pool_.handler(request, pool_.stop);
  } catch (const std::exception& failure) {
    return HttpError(500, Printable(failure.what()));
  }
}

void HttpConnection::Send(HttpResponse answer, bool keep_alive, bool header_only) {
  response_.result(answer.status);
  response_.set(http::field::content_type, answer.content_type);
  // A body in parts has no length, and ends with the connection.
  if (!answer.parts) response_.content_length(answer.body.size());
  keep_alive &= !answer.parts;
  response_.set(http::field::cache_control, "no-store");
  response_.set("X-Content-Type-Options", "nosniff");
  // Always stated, since an HTTP/1.0 client assumes "close".
  response_.set(http::field::connection, keep_alive ? "keep-alive" : "close");
  if (answer.status == 401) response_.set(http::field::www_authenticate, "Bearer");
  if (answer.status == 405) response_.set(http::field::allow, "GET, HEAD");
  if (!header_only) response_.body() = std::move(answer.body);
  if (!header_only) parts_ = std::move(answer.parts);

  pool_.unsent_bytes += response_.body().size();
  MakeRoomToSend();
  SetDeadline();
  http::async_write(socket_, response_, [self = shared_from_this(), keep_alive](error_code error, size_t) {
    if (error || !self->socket_.is_open()) return;
    self->pool_.unsent_bytes -= std::exchange(self->response_, {}).body().size();
    if (keep_alive) return self->ReadRequest();
    self->parts_ ? self->SendNextPart() : self->Finish();
  });
}

void HttpConnection::MakeRoomToSend() {
  for (auto next = pool_.open.begin(); pool_.unsent_bytes > kMaxUnsentBytes && next != pool_.open.end();) {
    HttpConnection& other = **next++;
    if (&other != this && !other.response_.body().empty()) other.Close();
  }
}

void HttpConnection::SendNextPart() {
  pool_.open.splice(pool_.open.end(), pool_.open, place_);
  InLane([this] { return parts_(); },
         [this](std::string part) {
           if (part.empty()) return Finish();
           SetDeadline();
           part_ = std::move(part);
           boost::asio::async_write(socket_, boost::asio::buffer(part_),
                                    [self = shared_from_this()](error_code error, size_t) {
                                      if (!error && !self->closed_) self->SendNextPart();
                                    });
         });
}

void HttpConnection::Finish() {
  parts_ = nullptr;
  SetDeadline();
  error_code ignored;
  std::ignore = socket_.shutdown(boost::asio::socket_base::shutdown_send, ignored);
  Discard();
}

// Closing with input unread would reset the connection, and the client might never see the response.
void HttpConnection::Discard() {
  buffer_.clear();
  socket_.async_read_some(buffer_.prepare(kMaxHeaderBytes),
                          [self = shared_from_this()](error_code error, size_t) {
                            if (!error) self->Discard();
                          });
}

}  // namespace takens
