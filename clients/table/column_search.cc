#include "table/column_search.h"

#include <fmt/format.h>

#include "text/printable.h"

namespace takens {

std::string ListColumns(const Columns& columns, const Places& places) {
  constexpr size_t kMostListed = 12;
  std::string list;
  for (size_t i = 0; i < std::min(places.size(), kMostListed); ++i) {
    const std::string& name = columns[places[i]].name;
    list += fmt::format("{}{}{}", i > 0 ? ", " : "", places[i] + 1, name.empty() ? "" : " " + Quoted(name));
  }
  return places.size() > kMostListed ? fmt::format("{} and {} more", list, places.size() - kMostListed)
                                     : list;
}

}  // namespace takens
