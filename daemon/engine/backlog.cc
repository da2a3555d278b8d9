#include "engine/backlog.h"

namespace takens {
namespace {

constexpr size_t kMostSpareBatches = 8;
constexpr size_t kMostKeptOrders = 4096;
constexpr size_t kFreshTurnsPerBusyTurn = 4;

bool IsLight(const Order& order) { return order.weight < Backlog::kTurnWeight; }

}  // namespace

void Backlog::Rank::Push(Resident& resident) {
  resident.line.next_in_rank = nullptr;
  (first_ ? last_->line.next_in_rank : first_) = &resident;
  last_ = &resident;
}

Resident& Backlog::Rank::Pop() { return *std::exchange(first_, first_->line.next_in_rank); }

void Backlog::Take(OrderBatch& batch) {
  if (batch.orders.empty()) return;
  if (spares_.empty()) spares_.emplace_back();
  batches_.splice(batches_.begin(), spares_, spares_.begin());
  OrderBatch& taken = batches_.front();
  std::swap(taken, batch);
  taken.place = batches_.begin();
  taken.undone = taken.orders.size();
  for (Order& order : taken.orders) {
    order.batch = &taken;
    Resident::Line& line = order.resident->line;
    if (!line.first) (IsLight(order) ? fresh_ : busy_).Push(*order.resident);
    (line.first ? line.last->next : line.first) = &order;
    line.last = &order;
    ++line.length;
  }
}

size_t Backlog::RunTurn() {
  if (fresh_.empty() || (!busy_.empty() && fresh_weight_ >= kFreshTurnsPerBusyTurn * kTurnWeight)) {
    fresh_weight_ = 0;
    return Serve(busy_.Pop(), /*light_only=*/false);
  }
  const size_t weight = Serve(fresh_.Pop(), /*light_only=*/true);
  fresh_weight_ += weight;
  return weight;
}

size_t Backlog::RunFreshTurns() {
  size_t weight = 0;
  while (!fresh_.empty() && weight < kFreshTurnsPerBusyTurn * kTurnWeight) {
    weight += Serve(fresh_.Pop(), /*light_only=*/true);
  }
  return weight;
}

size_t Backlog::Serve(Resident& resident, bool light_only) {
  Resident::Line& line = resident.line;
  last_queued_ = line.first->batch->opened;
  if (line.catching_up == 0 && last_queued_ < late_before_) line.catching_up = line.length;

  size_t weight = 0;
  while (!halted_ && weight < kTurnWeight && (!light_only || IsLight(*line.first))) {
    Order& order = *line.first;
    if (line.catching_up > 0) --line.catching_up;
    const bool superseded = line.catching_up > 0;
    Input input = order.batch->InputOf(order);
    // A stream that is being replayed stays exact unless its replay says otherwise.
    input.samples.followers = order.kind == Order::Kind::kReplay ? order.followers : line.catching_up;
    apply_(order, input, superseded);
    weight += order.weight - (superseded || order.kind == Order::Kind::kReplay ? kForecastWeight - 1 : 0);
    line.first = order.next;
    --line.length;
    const bool more = line.first != nullptr;
    Retire(order);  // With its last order, a dropped stream may be gone.
    if (!more) return weight;
  }
  busy_.Push(resident);
  return weight;
}

void Backlog::Retire(Order& order) {
  ++done_.orders;
  done_.bulk += order.bulk;
  order.snapshot.reset();
  OrderBatch& batch = *order.batch;
  if (--batch.undone > 0) return;
  batch.orders.clear();
  if (batch.orders.capacity() > kMostKeptOrders) batch.orders.shrink_to_fit();
  batch.inputs.Clear();
  batch.weight = 0;
  spares_.splice(spares_.begin(), batches_, batch.place);
  if (spares_.size() > kMostSpareBatches) spares_.pop_back();
}

}  // namespace takens
