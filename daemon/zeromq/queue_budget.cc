#include "zeromq/queue_budget.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace takens {
namespace {

// Queues share a message's bytes, but each has places of its own for the two frames.
constexpr size_t kPlaceBytes = 2 * sizeof(zmq_msg_t);
// libzmq's count of references, and the heap's own bookkeeping.
constexpr size_t kFrameOverheadBytes = 96;
// A default queue takes this much, or holds this many if that is more,
constexpr size_t kQueueBytes = 64 << 20;
constexpr size_t kLeastQueueMessages = 256;
// within a part of the memory limit that leaves room for the other buffers.
constexpr size_t kPartsOfMemoryPerQueue = 8;

// libzmq's thread frees frames until the process ends.
std::atomic<size_t> queued_bytes = 0;

void FreePayload(void* data, void* counted_bytes) {
  delete[] static_cast<char*>(data);
  queued_bytes.fetch_sub(std::bit_cast<size_t>(counted_bytes), std::memory_order_relaxed);
}

}  // namespace

QueueBudget::QueueBudget(std::optional<int> queue_messages, size_t message_bytes, size_t memory_bytes) {
  const size_t each_bytes = message_bytes + kFrameOverheadBytes + kPlaceBytes;
  const size_t affordable_bytes = memory_bytes / kPartsOfMemoryPerQueue;
  queue_messages_ = queue_messages.value_or(std::min(std::max(kQueueBytes / each_bytes, kLeastQueueMessages),
                                                     std::max<size_t>(affordable_bytes / each_bytes, 1)));
  // For the places of the subscribers that a burst leaves behind for a moment.
  const size_t headroom_bytes = std::min(kQueueBytes, affordable_bytes) / 2;
  limit_bytes_ = queue_messages_ * each_bytes + headroom_bytes;
}

zmq::message_t QueueBudget::MakePayload(std::string_view topic, std::string_view payload) const {
  if (!any_blocked_.load(std::memory_order_relaxed)) return {payload.data(), payload.size()};
  const size_t bytes = topic.size() + payload.size() + kFrameOverheadBytes;
  auto copy = std::make_unique_for_overwrite<char[]>(payload.size());
  payload.copy(copy.get(), payload.size());
  queued_bytes.fetch_add(bytes, std::memory_order_relaxed);
  return {copy.release(), payload.size(), FreePayload, std::bit_cast<void*>(bytes)};
}

bool QueueBudget::Observe(Peer& peer) const {
  const std::optional<int> bytes = peer.BlockedBytes();
  peer.blocked_for = bytes ? peer.blocked_for + unchecked_messages_ : 0;
  peer.blocked_for_bytes = bytes ? peer.blocked_for_bytes + unchecked_bytes_ : 0;
  peer.stuck_for = bytes == peer.blocked_bytes ? peer.stuck_for + unchecked_messages_ : 0;
  peer.blocked_bytes = bytes.value_or(0);
  return bytes.has_value();
}

// At most: it may not have subscribed to every message.
size_t QueueBudget::PlaceBytes(const Peer& peer) const {
  return std::min(peer.blocked_for, queue_messages_) * kPlaceBytes;
}

void QueueBudget::Enforce(PeerTable::Peers peers) {
  // Until those that were cut have gone, their queues would count against the rest.
  const bool settled = std::ranges::none_of(peers, &Peer::cut);
  std::erase_if(peers, [&](const std::shared_ptr<Peer>& peer) { return !Observe(*peer); });
  unchecked_messages_ = unchecked_bytes_ = 0;
  any_blocked_ = !peers.empty();
  if (!settled || peers.empty()) return;

  size_t bytes = queued_bytes;
  for (const std::shared_ptr<Peer>& peer : peers) bytes += PlaceBytes(*peer);
  std::ranges::sort(peers, std::greater(), &Peer::stuck_for);
  const uint64_t longest = peers.front()->stuck_for;
  // The least stuck is not to blame, unless its queue alone may be too large, as when messages have grown.
  if (peers.back()->blocked_for_bytes <= limit_bytes_) peers.pop_back();
  // Whose the shared bytes are shows only once they are freed, so this round spares those far less stuck.
  for (const std::shared_ptr<Peer>& peer : peers) {
    if (bytes <= limit_bytes_ || 2 * peer->stuck_for < longest) break;
    bytes -= PlaceBytes(*peer);
    peer->cut = true;
    peer->Cut();
    ++cuts_;
  }
}

}  // namespace takens
