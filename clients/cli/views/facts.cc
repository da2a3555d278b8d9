#include "views/facts.h"

#include "console/text_table.h"
#include "text/printable.h"

namespace takens::cli {

std::string FactsTable(const Facts& facts) {
  TextTable table("<");
  for (const auto& [name, text] : facts) table.Add({name, text});
  return table.Take();
}

json::object PageHeading(std::string_view title, std::string_view verdict, const Facts& facts) {
  json::array rows;
  for (const auto& [name, text] : facts) rows.push_back({{"name", name}, {"text", text}});
  return {{"title", Printable(title)}, {"verdict", verdict}, {"facts", std::move(rows)}};
}

}  // namespace takens::cli
