#include "zeromq/peer_table.h"

#include <fmt/format.h>
#include <poll.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "zeromq/authenticator.h"

namespace takens {
namespace {

// "TICKET KEY"
std::string_view UserIdOf(zmq::message_t& frame) {
  const char* id = zmq_msg_gets(frame.handle(), "User-Id");
  return id == nullptr ? "" : id;
}

std::string KeyOf(zmq::message_t& frame) {
  const std::string_view id = UserIdOf(frame);
  return std::string(id.substr(id.find(' ') + 1));
}

}  // namespace

PeerTable::PeerTable(ZeromqContext& context, zmq::socket_t& socket, std::function<void()> on_end)
    : context_(context),
      on_end_(std::move(on_end)),
      monitor_(context, socket, ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED),
      thread_([this, events = monitor_.descriptor()](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "zeromq-peers");
        const std::stop_callback wake(stop, [this] { stop_.Raise(); });
        std::array<pollfd, 2> wanted = {{{events, POLLIN}, {stop_.descriptor(), POLLIN}}};
        for (; !stop.stop_requested(); poll(wanted.data(), wanted.size(), /*timeout=*/-1)) {
          const std::scoped_lock lock(mutex_);
          Update();
        }
      }) {
  // With a domain, libzmq also refuses peers from before ZMTP 3, for which any bytes would pass: an HTTP
  // POST, say.
  socket.set(zmq::sockopt::zap_domain, context_.authenticator().Add(*this));
}

PeerTable::~PeerTable() { context_.authenticator().Remove(*this); }

void PeerTable::Update() {
  const uint64_t known_before = counter_;
  while (const std::optional<Monitor::Event> event = monitor_.Next()) {
    if (event->kind == ZMQ_EVENT_ACCEPTED) {
      const Place place(event->value, ++counter_);
      peers_[place] = std::make_shared<Peer>(place);
      continue;
    }
    const auto found = LastBefore({event->value, UINT64_MAX});
    if (found == peers_.end()) continue;
    // One that came and went within this call had no handshake, and our copy may be of some other socket.
    if (!on_end_ || found->first.second > known_before) {
      peers_.erase(found);
      continue;
    }
    if (!found->second->HasEnded()) found->second->HangUp();  // As libzmq meant to.
    ended_.push_back(found->second);
    if (ended_.size() == 1) on_end_();
  }
}

PeerTable::PeerMap::iterator PeerTable::LastBefore(Place place) {
  const auto after = peers_.lower_bound(place);
  const bool found = after != peers_.begin() && std::prev(after)->first.first == place.first;
  return found ? std::prev(after) : peers_.end();
}

std::optional<std::string> PeerTable::Admit(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  Update();
  return admitting_ ? std::optional(fmt::format("{} {}", ++counter_, key)) : std::nullopt;
}

void PeerTable::StopAdmitting() {
  const std::scoped_lock lock(mutex_);
  admitting_ = false;
}

void PeerTable::AllowOnly(const std::set<std::string>& keys) {
  const std::scoped_lock lock(mutex_);
  if (!allowed_keys_ || !std::ranges::includes(keys, *allowed_keys_)) doubtful_before_ = counter_;
  allowed_keys_ = keys;
  for (const auto& [place, peer] : peers_) {
    if (peer->ticket != 0) CheckKey(*peer);
  }
}

void PeerTable::CheckKey(Peer& peer) const {
  if (!allowed_keys_ || allowed_keys_->contains(peer.key)) return;
  peer.revoked = true;
  peer.Cut();
}

void PeerTable::CutUnknown() {
  const std::scoped_lock lock(mutex_);
  const uint64_t before = std::exchange(doubtful_before_, 0);
  if (before == 0) return;
  for (const auto& [place, peer] : peers_) {
    if (peer->ticket == 0 && place.second <= before) peer->Cut();
  }
}

uint64_t PeerTable::TicketOf(zmq::message_t& frame) {
  const std::string_view id = UserIdOf(frame);
  uint64_t ticket = 0;
  std::from_chars(id.data(), id.data() + id.size(), ticket);
  return ticket;
}

std::shared_ptr<Peer> PeerTable::Identify(zmq::message_t& frame) {
  const uint64_t ticket = TicketOf(frame);
  const std::scoped_lock lock(mutex_);
  const auto found = LastBefore({zmq_msg_get(frame.handle(), ZMQ_SRCFD), ticket});
  if (found == peers_.end()) return nullptr;
  Peer& peer = *found->second;
  if (peer.ticket == 0) {
    peer.ticket = ticket;
    peer.key = KeyOf(frame);
    CheckKey(peer);
  }
  return peer.ticket == ticket ? found->second : nullptr;
}

bool PeerTable::Allows(zmq::message_t& frame) const {
  const std::scoped_lock lock(mutex_);
  return !allowed_keys_ || allowed_keys_->contains(KeyOf(frame));
}

PeerTable::Peers PeerTable::All() const {
  const std::scoped_lock lock(mutex_);
  Peers peers;
  peers.reserve(peers_.size());
  for (const auto& [place, peer] : peers_) peers.push_back(peer);
  return peers;
}

size_t PeerTable::size() const {
  const std::scoped_lock lock(mutex_);
  return peers_.size();
}

PeerTable::Peers PeerTable::TakeEnded() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ended_, {});
}

void PeerTable::Forget(const Peer& peer) {
  const std::scoped_lock lock(mutex_);
  peers_.erase(peer.place);
}

}  // namespace takens
