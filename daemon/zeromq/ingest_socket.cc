#include "zeromq/ingest_socket.h"

#include <algorithm>
#include <utility>

namespace takens {
namespace {

void Dismiss(Peer& peer) {
  if (std::exchange(peer.dismissed, true)) return;
  // A sender that has sent nothing whole may be one that resends.
  peer.resends || peer.taken_messages == 0 ? peer.SayFarewell() : peer.EndOutput();
}

}  // namespace

IngestSocket::IngestSocket(ZeromqContext& context, const std::string& endpoint)
    : SocketInlet(context.max_message_bytes()),
      socket_(context.Socket(ZMQ_PULL)),
      bell_(context.Socket(ZMQ_PUSH)),
      peers_(context, socket_, [this] { bell_.send(zmq::const_buffer(), zmq::send_flags::dontwait); }) {
  // For each sender. libzmq counts messages, not bytes, so this is as few as keep small ones at full speed.
  constexpr int kQueueMessages = 256;
  constexpr const char* kBellAddress = "inproc://ingest-bell";
  // Our clients' messages are of up to about 1 MiB, and a queue of them may take an eighth of the memory.
  const size_t affordable = std::max<size_t>(context.memory_bytes() >> 23, 4);
  socket_.set(zmq::sockopt::rcvhwm, static_cast<int>(std::min<size_t>(kQueueMessages, affordable)));
  socket_.bind(kBellAddress);
  bell_.connect(kBellAddress);
  endpoint_ = context.Bind(socket_, endpoint, "--ingest");
}

Inlet::Burst IngestSocket::Read(InletListener& listener) {
  const Burst burst = SocketInlet::Read(listener);
  if (!ended_.empty()) CloseEnded();
  return burst;
}

bool IngestSocket::Accepts(zmq::message_t& payload) {
  ++messages_;
  const uint64_t ticket = PeerTable::TicketOf(payload);
  if (ticket == 0) {
    for (std::shared_ptr<Peer>& peer : peers_.TakeEnded())
      ended_.emplace_back(std::move(peer))->heard_at = messages_;
    return false;
  }
  Peer* const peer = SenderOf(payload, ticket);
  // libzmq may hand over the last of a broken connection's messages after telling of its end.
  if (peer == nullptr) return !dismissing_ && peers_.Allows(payload);
  peer->heard_at = messages_;
  if (peer->revoked.load(std::memory_order_relaxed)) return false;
  if (!dismissing_ || !peer->resends) ++peer->taken_messages;
  if (dismissing_) Dismiss(*peer);
  return !dismissing_ || !peer->resends;
}

Peer* IngestSocket::SenderOf(zmq::message_t& payload, uint64_t ticket) {
  if (const auto known = senders_.find(ticket); known != senders_.end()) return known->second.get();
  std::shared_ptr<Peer> peer = peers_.Identify(payload);
  if (!peer) return nullptr;
  constexpr std::string_view kResendsField = "\x90\x03\x01";  // SampleBatch.sender_resends, encoded.
  peer->resends = payload.to_string_view().ends_with(kResendsField);
  return senders_.emplace(ticket, std::move(peer)).first->second.get();
}

// The socket reads its queues in turn. So under a load that never lets it run dry, a queue is empty once it
// has missed its turn twice.
void IngestSocket::CloseEnded() {
  constexpr size_t kNoticeMessages =
      100;  // libzmq reads this many before it looks for queues that have filled.
  const size_t two_rounds = 2 * (peers_.size() + 1) + kNoticeMessages;
  std::erase_if(ended_, [&](const std::shared_ptr<Peer>& peer) {
    if (!drained() && messages_ - peer->heard_at <= two_rounds) return false;
    Dismiss(*peer);
    senders_.erase(peer->ticket);
    peers_.Forget(*peer);
    return true;
  });
}

// A peer that has sent nothing may be in its handshake, which a farewell would spoil for good.
void IngestSocket::DismissAll() {
  if (std::exchange(dismissing_, true)) return;
  peers_.StopAdmitting();
  for (const auto& [ticket, peer] : senders_) Dismiss(*peer);
}

bool IngestSocket::WindDown() {
  if (drained()) DismissAll();
  // What the others have sent is lost unless it is read, up to the end of their connections.
  return std::ranges::any_of(senders_, [](const auto& entry) { return !entry.second->resends; });
}

void IngestSocket::Close() {
  // For a sender whose first message is queued or on its way, and which still needs its farewell.
  constexpr std::chrono::milliseconds kFirstMessageWait{50};
  DismissAll();
  const Clock::time_point deadline = Clock::now() + kFirstMessageWait;
  socket_.set(zmq::sockopt::rcvtimeo, static_cast<int>(kFirstMessageWait.count()));
  for (zmq::message_t frame;
       senders_.size() < peers_.size() && Clock::now() < deadline && socket_.recv(frame);) {
    if (!frame.more()) Accepts(frame);
  }
  // So that no sender takes the time of saving for a time to send.
  for (const std::shared_ptr<Peer>& peer : peers_.All()) peer->EndOutput();
}

}  // namespace takens
