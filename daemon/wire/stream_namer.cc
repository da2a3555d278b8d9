#include "wire/stream_namer.h"

#include "engine/admission.h"
#include "engine/options.h"
#include "text/ascii.h"
#include "text/printable.h"
#include "text/utf8.h"
#include "wire/decoded_batch.h"

namespace takens {

StreamNamer::StreamNamer(std::string pattern, std::string fallback)
    : pattern_(std::move(pattern)), fallback_(std::move(fallback)) {}

std::string_view StreamNamer::Name(std::string_view topic, std::string_view name) {
  if (topic.empty()) topic = name.empty() ? std::string_view(fallback_) : name;
  if (name.empty()) name = topic;

  std::string_view result = topic;
  if (!pattern_.empty()) {
    expanded_.clear();
    for (std::string_view rest = pattern_; !rest.empty() && expanded_.size() <= kMaxStreamNameBytes;) {
      if (Consume(rest, "{topic}")) {
        expanded_ += topic;
      } else if (Consume(rest, "{name}")) {
        expanded_ += name;
      } else {
        expanded_ += rest.front();
        rest.remove_prefix(1);
      }
    }
    result = expanded_;
  }
  if (result.size() > kMaxStreamNameBytes) throw MalformedPayload(Describe(Admission::kLongName));
  if (ValidUtf8Size(result) < result.size())
    throw MalformedPayload("the stream's name " + Quoted(result) + " is not UTF-8");
  return result;
}

}  // namespace takens
