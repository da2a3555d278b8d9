#include "views/facts.h"

#include "console/text_table.h"
#include "text/printable.h"

namespace takens::cli {

std::string FactsTable(const Facts& facts) {
  TextTable table("<");
  for (const auto& [name, text] : facts) table.Add({name, text});
  return table.Take();
}

JsonObject PageHeading(std::string_view title, std::string_view verdict, const Facts& facts) {
  std::vector<std::string> rows;
  for (const auto& [name, text] : facts)
    rows.push_back(JsonObject().Text("name", name).Text("text", text).json());
  return JsonObject().Text("title", Printable(title)).Text("verdict", verdict).List("facts", rows);
}

}  // namespace takens::cli
