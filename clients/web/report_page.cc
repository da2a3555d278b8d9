#include "web/report_page.h"

#include <fmt/format.h>

#include "web/assets.h"

namespace takens {

std::string ReportPage(std::string_view json) {
  return fmt::format(fmt::runtime(kReportPage), fmt::arg("style", kWebStyle), fmt::arg("data", json),
                     fmt::arg("charts", kChartsScript), fmt::arg("script", kReportScript));
}

}  // namespace takens
