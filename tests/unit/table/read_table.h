#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "table/table_parser.h"
#include "text/number.h"
#include "text/timestamp.h"

namespace takens {

// "TIME=VALUE TIME=VALUE ...", or just the values.
inline std::string Spelled(const Recording& series) {
  std::string text;
  for (size_t i = 0; i < series.values.size(); ++i) {
    if (i > 0) text += ' ';
    if (!series.times_ns.empty()) text += FormatTime(series.times_ns[i]) + '=';
    AppendNumber(text, series.values[i]);
  }
  return text;
}

inline Recording ParseTable(std::string_view text, const TableOptions& options = {}) {
  TableParser parser(options);
  parser.Feed(text);
  return parser.Finish();
}

// The series spelled out, or "error: ..." or "usage: ...".
inline std::string ReadTable(std::string_view text, const TableOptions& options = {}) {
  try {
    return Spelled(ParseTable(text, options));
  } catch (const TableError& error) {
    return std::string("error: ") + error.what();
  } catch (const std::invalid_argument& error) {
    return std::string("usage: ") + error.what();
  }
}

// Matches a refusal that mentions all the parts.
inline auto Refusal(auto... parts) {
  return testing::AllOf(testing::AnyOf(testing::StartsWith("error: "), testing::StartsWith("usage: ")),
                        testing::HasSubstr(parts)...);
}

}  // namespace takens
