#include "engine/admission.h"

#include "engine/options.h"

namespace takens {

Admission CheckForm(const Input& input) {
  if (input.stream.empty()) return Admission::kEmptyName;
  if (input.stream.size() > kMaxStreamNameBytes) return Admission::kLongName;
  if (input.stream.find('\0') != std::string_view::npos) return Admission::kZeroInName;
  const size_t times = input.samples.times_ns.size();
  if (times != 0 && times != input.samples.values.size()) return Admission::kUnevenTimes;
  return Admission::kAccepted;
}

std::string Describe(Admission admission) {
  switch (admission) {
    case Admission::kAccepted:
      return "accepted";
    case Admission::kEmptyName:
      return "the stream has no name";
    case Admission::kLongName:
      return "the stream's name is longer than " + std::to_string(kMaxStreamNameBytes) + " bytes";
    case Admission::kZeroInName:
      return "the stream's name holds a zero byte";
    case Admission::kUnevenTimes:
      return "there must be one time for each value, or none";
    case Admission::kTooManyStreams:
      return "the stream limit is reached and no stream is idle; raise --max-streams, or forget a stream";
    case Admission::kNoMemory:
      return "memory has no room for it to grow in; raise --max-memory, shorten --history, or forget a "
             "stream";
  }
  return {};
}

}  // namespace takens
