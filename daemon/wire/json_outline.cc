#include "wire/json_outline.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "text/duration.h"
#include "text/number.h"
#include "text/timestamp.h"
#include "wire/reading.h"

namespace takens {
namespace {

std::string PointerToken(std::string_view key) {
  std::string token = "/";
  for (const char c : key) token += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
  return token;
}

void AddToOutline(const boost::json::value& value, const std::string& pointer, int64_t now_ns,
                  JsonOutline& outline) {
  constexpr size_t kMostPointers = 32;
  constexpr double kRecentNs = 5.0 * 365 * kDayNs;
  if (outline.readings.size() + outline.times.size() == kMostPointers) return;
  if (const boost::json::object* object = value.if_object()) {
    for (const auto& [key, member] : *object)
      AddToOutline(member, pointer + PointerToken(key), now_ns, outline);
  } else if (const boost::json::array* array = value.if_array()) {
    // An array of plain values is a run of readings, under one pointer.
    if (!array->empty() && array->front().is_primitive())
      return AddToOutline(array->front(), pointer, now_ns, outline);
    for (size_t i = 0; i < array->size(); ++i)
      AddToOutline((*array)[i], pointer + '/' + std::to_string(i), now_ns, outline);
  } else {
    const std::string text =
        value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value);
    const bool number = value.is_bool() || ParseNumber(text);
    const std::optional<int64_t> time_ns = ParseTime(text);
    if (time_ns && (!number || std::abs(static_cast<double>(*time_ns) - now_ns) < kRecentNs)) {
      outline.times.push_back(pointer);
    } else if (number) {
      outline.readings.push_back(pointer);
    }
  }
}

}  // namespace

JsonOutline OutlineJson(std::string_view payload, int64_t now_ns) {
  payload = WithoutTerminator(payload);
  payload.remove_prefix(std::min(payload.find('{'), payload.size()));  // A name may come first.
  boost::system::error_code error;
  const boost::json::value document = boost::json::parse(payload, error);
  JsonOutline outline;
  if (!error) AddToOutline(document, "", now_ns, outline);
  return outline;
}

}  // namespace takens
