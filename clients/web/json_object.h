#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace takens {

// Builds a JSON object around parts that are already JSON. A number that is absent or not finite is null.
class JsonObject {
 public:
  JsonObject& Json(std::string_view key, std::string_view json);
  JsonObject& List(std::string_view key, std::span<const std::string> items);  // Each is JSON.
  JsonObject& Text(std::string_view key, std::string_view text);               // UTF-8.
  JsonObject& Bool(std::string_view key, bool value) { return Json(key, value ? "true" : "false"); }
  JsonObject& Number(std::string_view key, std::optional<double> value);
  JsonObject& Numbers(std::string_view key, std::span<const double> values);

  std::string json() const { return "{" + members_ + "}"; }

 private:
  std::string& Start(std::string_view key);

  std::string members_;
};

}  // namespace takens
