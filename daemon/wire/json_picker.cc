#include "wire/json_picker.h"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>

#include "text/ascii.h"
#include "text/printable.h"
#include "wire/decoded_batch.h"
#include "wire/payload_options.h"
#include "wire/pointer_tracker.h"

namespace takens {

static boost::json::parse_options JsonLimits() {
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  return options;
}

// Python's json.dumps writes these words, which JSON lacks and Boost.JSON 1.81 cannot be told to take.
static std::string WithNullForNonFinite(std::string_view json) {
  std::string out;
  for (bool in_string = false; !json.empty();) {
    if (!in_string && (Consume(json, "NaN") || Consume(json, "Infinity") || Consume(json, "-Infinity"))) {
      out += "null";
      continue;
    }
    in_string ^= json.front() == '"';
    const std::string_view next = json.substr(0, json.front() == '\\' ? 2 : 1);
    out += next;
    json.remove_prefix(next.size());
  }
  return out;
}

struct JsonPicker::Parser : boost::json::basic_parser<PointerTracker> {
  using basic_parser::basic_parser;
};

JsonPicker::JsonPicker(std::vector<std::string> pointers, Take take, TakeOther take_other)
    : parser_(std::make_unique<Parser>(JsonLimits(), std::move(pointers), std::move(take),
                                       std::move(take_other))) {}

JsonPicker::~JsonPicker() = default;

void JsonPicker::Pick(std::string_view json) {
  std::string standard;
  if (json.find("NaN") != std::string_view::npos || json.find("Infinity") != std::string_view::npos) {
    standard = WithNullForNonFinite(json);
    json = standard;
  }
  boost::system::error_code error;
  parser_->reset();
  const size_t parsed = parser_->write_some(false, json.data(), json.size(), error);
  if (error == boost::json::error::too_deep) {
    throw MalformedPayload(fmt::format("its JSON is nested more than {} deep", kMaxJsonDepth));
  }
  if (error || parsed < json.size()) {
    constexpr size_t kShown = 24;
    throw MalformedPayload(fmt::format("it is not JSON: {} at byte {}, {}",
                                       error ? error.message() : "extra text", parsed,
                                       Quoted(json.substr(parsed, kShown))));
  }
}

}  // namespace takens
