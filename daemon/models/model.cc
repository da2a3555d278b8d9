#include "models/model.h"

namespace takens {

constexpr size_t kSlotsToSettle = 768;  // Tuned: enough for a filter to forget its start.

std::vector<double> Model::WarmUp(const Table& table) const {
  std::vector<double> memory(memory_size());
  if (memory.empty()) return memory;
  const size_t size = table.target.size();
  for (size_t i = size - std::min(size, kSlotsToSettle); i < size; ++i) {
    Track(table.slots[i] == Slot::kObserved ? table.target[i] : NAN, memory);
  }
  return memory;
}

}  // namespace takens
