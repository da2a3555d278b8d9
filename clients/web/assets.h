#pragma once

#include <string_view>

// The files of this folder, embedded by the build.

namespace takens {

extern const std::string_view kWebStyle;
extern const std::string_view kChartsScript;  // dygraphs and charts/, which both pages use.
extern const std::string_view kDashboardPage;
extern const std::string_view kDashboardScript;
extern const std::string_view kReportPage;
extern const std::string_view kReportScript;

}  // namespace takens
