#include "web/json_text.h"

#include <boost/json/serialize.hpp>
#include <cmath>

#include "text/number.h"
#include "wire/json.h"

namespace takens {
namespace {

// An object with this key stands for the JSON in its string.
constexpr std::string_view kVerbatimKey = "$verbatim";

void AppendValue(std::string& out, const json::value& value) {
  if (const double* number = value.if_double()) {
    if (std::isfinite(*number)) return AppendNumber(out, *number);
    out += "null";
  } else if (const json::string* text = value.if_string()) {
    AppendJsonString(out, *text);
  } else if (const json::array* items = value.if_array()) {
    out += '[';
    for (const json::value& item : *items) AppendValue(&item == items->begin() ? out : out += ',', item);
    out += ']';
  } else if (const json::object* members = value.if_object()) {
    if (const json::value* verbatim = members->if_contains(kVerbatimKey)) {
      out += std::string_view(verbatim->get_string());
      return;
    }
    out += '{';
    for (const json::key_value_pair& member : *members) {
      AppendJsonString(&member == members->begin() ? out : out += ',', member.key());
      AppendValue(out += ':', member.value());
    }
    out += '}';
  } else {
    out += json::serialize(value);
  }
}

}  // namespace

std::string JsonText(const json::value& document) {
  std::string text;
  AppendValue(text, document);
  return text;
}

json::value MessageJson(const google::protobuf::Message& message) {
  return json::object{{kVerbatimKey, ToJson(message)}};
}

}  // namespace takens
