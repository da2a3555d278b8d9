// Any bytes as a file: the reader gives a well-formed series or a one-line refusal, however they are chunked.

#include <algorithm>
#include <bit>

#include "fuzz_input.h"
#include "table/table_parser.h"

namespace takens {
namespace {

TableOptions ChooseTableOptions(FuzzInput& input) {
  TableOptions options;
  options.column = input.OneOf({"", "1", "2", "value"});
  options.time_columns = input.OneOf<std::vector<std::string>>({{}, {"1"}, {"1", "2"}, {"none"}});
  options.time_format = input.OneOf({"", "dmy", "ms", "excel", "%Y%m%d %H%M"});
  if (input.Flag()) options.on_bad_row = [](const std::string& /*problem*/) {};
  return options;
}

std::optional<Recording> Read(const TableOptions& options, std::string_view bytes, size_t chunk, bool live) {
  try {
    TableParser parser(options);
    for (size_t at = 0; at < bytes.size(); at += chunk) {
      parser.Feed(bytes.substr(at, chunk));
      if (live) parser.TakeReady(at % 3 == 0);
    }
    return parser.Finish();
  } catch (const TableError& error) {
    Demand(std::string_view(error.what()).find('\n') == std::string_view::npos, "a refusal is one line");
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void Fuzz(FuzzInput input) {
  const TableOptions options = ChooseTableOptions(input);
  const size_t chunk = 1 + input.Below(64);
  const std::string_view bytes = input.Rest();

  Read(options, bytes, chunk, /*live=*/true);
  const std::optional<Recording> whole = Read(options, bytes, bytes.size(), /*live=*/false);
  const std::optional<Recording> chunked = Read(options, bytes, chunk, /*live=*/false);
  Demand(whole.has_value() == chunked.has_value(), "chunks do not decide whether a file is read");
  if (!whole) return;
  Demand(whole->times_ns.empty() || whole->times_ns.size() == whole->values.size(),
         "one time for each value");
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  Demand(whole->times_ns == chunked->times_ns &&
             std::ranges::equal(whole->values, chunked->values, {}, bits, bits),
         "chunks do not change what is read");
}

}  // namespace
}  // namespace takens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takens::Fuzz({data, size});
  return 0;
}
