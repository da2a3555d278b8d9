#include "web/json_object.h"

#include <fmt/format.h>

#include <cmath>

#include "text/number.h"
#include "wire/json.h"

namespace takens {
namespace {

void AppendNumberOrNull(std::string& out, double value) {
  if (std::isfinite(value)) return AppendNumber(out, value);
  out += "null";
}

}  // namespace

std::string& JsonObject::Start(std::string_view key) {
  if (!members_.empty()) members_ += ',';
  AppendJsonString(members_, key);
  return members_ += ':';
}

JsonObject& JsonObject::Json(std::string_view key, std::string_view json) {
  Start(key) += json;
  return *this;
}

JsonObject& JsonObject::List(std::string_view key, std::span<const std::string> items) {
  return Json(key, fmt::format("[{}]", fmt::join(items, ",")));
}

JsonObject& JsonObject::Text(std::string_view key, std::string_view text) {
  AppendJsonString(Start(key), text);
  return *this;
}

JsonObject& JsonObject::Number(std::string_view key, std::optional<double> value) {
  AppendNumberOrNull(Start(key), value.value_or(NAN));
  return *this;
}

JsonObject& JsonObject::Numbers(std::string_view key, std::span<const double> values) {
  Start(key) += '[';
  for (const double& value : values) {
    if (&value != values.data()) members_ += ',';
    AppendNumberOrNull(members_, value);
  }
  members_ += ']';
  return *this;
}

}  // namespace takens
