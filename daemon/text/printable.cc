#include "text/printable.h"

#include <fmt/format.h>

#include "text/utf8.h"

namespace takens {
namespace {

// As inside a string literal. fmt 9 sees only valid UTF-8: on the rest it can abort, or pass bytes through.
std::string Escaped(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t valid = ValidUtf8Size(text);
    const std::string literal = fmt::format("{:?}", text.substr(0, valid));
    out.append(literal, 1, literal.size() - 2);
    if (valid == text.size()) break;
    out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[valid]));
    text.remove_prefix(valid + 1);
  }
  return out;
}

}  // namespace

std::string Printable(std::string_view text) {
  const std::string escaped = Escaped(text);
  std::string out;
  for (size_t i = 0; i < escaped.size(); ++i) {
    if (escaped[i] == '\\' && (escaped[i + 1] == '\\' || escaped[i + 1] == '"')) ++i;
    out += escaped[i];
  }
  return out;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 120;
  return fmt::format("\"{}\"{}", Escaped(text.substr(0, kLongest)), text.size() > kLongest ? "..." : "");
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
