#include "store/replayer.h"

namespace takens {
namespace {

constexpr uint64_t kMostExactInputs = 100'000;
constexpr size_t kMostGatheredBytes = size_t{64} << 20;

}  // namespace

void Replayer::Add(Input input) {
  auto found = gathered_.find(input.stream);
  if (found == gathered_.end()) found = gathered_.emplace(input.stream, InputBuffer()).first;
  InputBuffer& buffer = found->second;
  input.stream = {};  // The map has it.
  gathered_bytes_ -= buffer.bytes();
  buffer.Add(input);
  gathered_bytes_ += buffer.bytes();
  ++inputs_;
}

bool Replayer::Pass(bool last) {
  if (!last && gathered_bytes_ < kMostGatheredBytes) return proceed_();
  for (const auto& [stream, buffer] : gathered_) {
    const size_t expected = (last ? 1 : 4) * buffer.size();
    for (size_t i = 0; i < buffer.size(); ++i) {
      Input input = buffer[i];
      input.stream = stream;
      if (inputs_ > kMostExactInputs) input.samples.followers = expected - i - 1;
      if (ledger_.NoteInput(input)) engine_.Replay(input);
    }
    if (!proceed_()) return false;
  }
  gathered_.clear();
  gathered_bytes_ = 0;
  return true;
}

}  // namespace takens
