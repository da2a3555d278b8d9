#pragma once

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>

#include "http/server.h"

namespace takens {

// One client's requests and their responses, in turn. Its pending operations keep it alive.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  // What a server's connections share.
  struct Pool {
    HttpServer::Handler handler;
    HttpServer::Sorter lane_of = nullptr;
    boost::asio::thread_pool* small_lane = nullptr;
    boost::asio::thread_pool* large_lane = nullptr;
    std::stop_token stop;
    std::list<HttpConnection*> open;  // The one that has waited longest since a request comes first.
    size_t unsent_bytes = 0;
  };

  HttpConnection(boost::asio::ip::tcp::socket socket, Pool& pool)
      : socket_(std::move(socket)), pool_(pool), place_(pool.open.insert(pool.open.end(), this)) {}
  ~HttpConnection() { Close(); }

  void ReadRequest();
  // Ends the pending operations, and with them this object.
  void Close();

 private:
  void SetDeadline();
  void OnRequest(boost::system::error_code error);
  // Runs `work` in the request's lane, and then `done` with its result on the thread of the sockets.
  template <class Work, class Done>
  void InLane(Work work, Done done);
  HttpResponse Answer(const HttpRequest& request);
  void Send(HttpResponse answer, bool keep_alive = false, bool header_only = false);
  void MakeRoomToSend();
  void SendNextPart();
  void Finish();
  void Discard();

  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer timer_{socket_.get_executor()};
  Pool& pool_;
  std::list<HttpConnection*>::iterator place_;
  boost::beast::flat_buffer buffer_;
  std::optional<boost::beast::http::request_parser<boost::beast::http::empty_body>> parser_;
  boost::beast::http::response<boost::beast::http::string_body> response_;
  Lane lane_ = Lane::kAtOnce;
  std::function<std::string()> parts_;  // Of a response that is under way.
  std::string part_;
  std::atomic<bool> closed_ = false;
};

}  // namespace takens
