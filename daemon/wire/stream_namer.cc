#include "wire/stream_namer.h"

#include <cstring>

#include "engine/admission.h"
#include "engine/options.h"
#include "text/ascii.h"
#include "text/printable.h"
#include "text/utf8.h"
#include "wire/decoded_batch.h"

namespace takens {
namespace {

bool IsSound(std::string_view stream) {
  // Nearly all names are ASCII, which shows in a word at a time.
  constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;
  uint64_t bits = 0;
  std::string_view rest = stream;
  for (uint64_t word = 0; rest.size() >= sizeof word; rest.remove_prefix(sizeof word)) {
    std::memcpy(&word, rest.data(), sizeof word);
    bits |= word;
  }
  for (const char c : rest) bits |= static_cast<uint8_t>(c);
  return stream.size() <= kMaxStreamNameBytes &&
         ((bits & kHighBits) == 0 || ValidUtf8Size(stream) == stream.size());
}

}  // namespace

std::string FaultOfName(std::string_view stream) {
  if (IsSound(stream)) return {};
  return stream.size() > kMaxStreamNameBytes ? Describe(Admission::kLongName)
                                             : "the stream's name " + Quoted(stream) + " is not UTF-8";
}

StreamNamer::StreamNamer(std::string pattern, std::string fallback)
    : pattern_(std::move(pattern)), fallback_(std::move(fallback)) {}

RunName StreamNamer::Name(std::string_view topic, std::string_view name) {
  const bool name_is_topic = topic.empty() && !name.empty();
  if (topic.empty()) topic = name.empty() ? std::string_view(fallback_) : name;

  RunName result{.stream = topic, .may_be_shared = !name_is_topic};
  if (!pattern_.empty()) {
    expanded_.clear();
    result.may_be_shared = true;
    std::optional<size_t> topic_end;
    for (std::string_view rest = pattern_; !rest.empty() && expanded_.size() <= kMaxStreamNameBytes;) {
      if (Consume(rest, "{topic}")) {
        topic_end = (expanded_ += topic).size();
        result.may_be_shared = result.may_be_shared && !name_is_topic;
      } else if (Consume(rest, "{name}")) {
        expanded_ += name.empty() ? topic : name;
        result.may_be_shared = false;
      } else {
        expanded_ += rest.front();
        rest.remove_prefix(1);
      }
    }
    result.stream = expanded_;
    result.suffix_size = expanded_.size() - topic_end.value_or(expanded_.size());
  }
  // A payload that repeats its topic names nothing new.
  if (result.may_be_shared && (name_is_topic || name != topic)) result.sensor = name;
  if (!IsSound(result.stream)) throw MalformedPayload(FaultOfName(result.stream));
  return result;
}

}  // namespace takens
