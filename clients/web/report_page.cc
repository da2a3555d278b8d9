#include "web/report_page.h"

#include <fmt/format.h>

#include "web/assets.h"

namespace takens {

std::string ReportPage(const json::value& data) {
  return fmt::format(fmt::runtime(kReportPage), fmt::arg("style", kWebStyle),
                     fmt::arg("data", JsonText(data)), fmt::arg("charts", kChartsScript),
                     fmt::arg("script", kReportScript));
}

}  // namespace takens
