#include "text/printable.h"

#include <fmt/format.h>

namespace takens {

std::string Printable(std::string_view text) {
  const std::string escaped = fmt::format("{:?}", text);
  std::string out;
  for (size_t i = 1; i + 1 < escaped.size(); ++i) {
    if (escaped[i] == '\\' && (escaped[i + 1] == '\\' || escaped[i + 1] == '"')) ++i;
    out += escaped[i];
  }
  return out;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 120;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string CsvField(std::string_view text) {
  std::string field = Printable(text);
  if (field.find_first_of("=+-@") == 0) field.insert(0, 1, '\'');
  if (field.find_first_of(",;\" ") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace takens
