#include "zeromq/authenticator.h"

#include <array>
#include <iterator>
#include <vector>
#include <zmq_addon.hpp>

#include "zeromq/peer_table.h"

namespace takens {

Authenticator::Authenticator(zmq::context_t& context, std::optional<std::set<std::string>> keys,
                             OnUnknownKey on_unknown_key)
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

std::string Authenticator::Add(PeerTable& table) {
  const std::scoped_lock lock(mutex_);
  if (keys_) table.AllowOnly(*keys_);
  return tables_.emplace("takens-" + std::to_string(++domains_), &table).first->first;
}

void Authenticator::Remove(const PeerTable& table) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(tables_, [&](const auto& entry) { return entry.second == &table; });
}

void Authenticator::Allow(std::set<std::string> keys) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [domain, table] : tables_) table->AllowOnly(keys);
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
  const bool allowed = !keys_ || keys_->contains(key);
  const auto table = tables_.find(request[kDomain].to_string());
  const std::optional<std::string> user =
      allowed && table != tables_.end() ? table->second->Admit(key) : std::nullopt;
  lock.unlock();
  if (!allowed) on_unknown_key_(request[kAddress].to_string(), key);

  // A client tries again after a 300, and never after a 400.
  const std::string_view status = user ? "200" : allowed ? "300" : "400";
  const zmq::const_buffer empty;
  const std::array reply = {zmq::str_buffer("1.0"),
                            zmq::buffer(request[kRequestId].to_string_view()),
                            zmq::buffer(status),
                            empty,  // The status as text.
                            user ? zmq::buffer(*user) : empty,
                            empty};  // Metadata.
  std::ignore = zmq::send_multipart(socket, reply);
}

}  // namespace takens
