#include "zeromq/authenticator.h"

#include <array>
#include <iterator>
#include <vector>
#include <zmq_addon.hpp>

namespace takens {

Authenticator::Authenticator(zmq::context_t& context, std::set<std::string> keys, OnUnknownKey on_unknown_key)
    : keys_(std::move(keys)), on_unknown_key_(std::move(on_unknown_key)) {
  zmq::socket_t socket(context, zmq::socket_type::rep);
  socket.set(zmq::sockopt::linger, 0);
  socket.bind("inproc://zeromq.zap.01");
  thread_ = std::jthread([this, socket = std::move(socket)]() mutable {
    try {
      while (true) Answer(socket);
    } catch (const zmq::error_t& error) {
      if (error.num() != ETERM) throw;
    }
  });
}

void Authenticator::Allow(std::set<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  keys_ = std::move(keys);
}

void Authenticator::Answer(zmq::socket_t& socket) {
  enum Frame { kVersion, kRequestId, kDomain, kAddress, kIdentity, kMechanism, kKey, kFrames };
  std::vector<zmq::message_t> request;
  std::ignore = zmq::recv_multipart(socket, std::back_inserter(request));
  request.resize(kFrames);

  char key[41] = {};
  if (request[kMechanism].to_string_view() == "CURVE" && request[kKey].size() == 32) {
    zmq_z85_encode(key, request[kKey].data<uint8_t>(), request[kKey].size());
  }
  std::unique_lock lock(mutex_);
  const bool allowed = keys_.contains(key);
  lock.unlock();
  if (!allowed) on_unknown_key_(request[kAddress].to_string(), key);

  const zmq::const_buffer empty;
  const std::array reply = {zmq::str_buffer("1.0"),
                            zmq::buffer(request[kRequestId].to_string_view()),
                            allowed ? zmq::str_buffer("200") : zmq::str_buffer("400"),
                            empty,  // The status as text, the user's id and the metadata.
                            empty,
                            empty};
  std::ignore = zmq::send_multipart(socket, reply);
}

}  // namespace takens
