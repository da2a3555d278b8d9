#include "config/layer.h"

#include "config/flags.h"
#include "config/forecast_settings.h"

namespace takens {
namespace {

template <class Target>
void AddRecordedFlags(CLI::App& command, const std::string& group, SettingTable<Target> table,
                      std::vector<Assignment<Target>>& assignments) {
  for (const Setting<Target>& row : table) {
    AddFlag(
        command, group, row.key, row.arity, row.placeholder, row.help,
        [&row, &assignments](const Words& words) { assignments.push_back(CheckedAssignment(row, words)); });
  }
}

}  // namespace

void AddSourceFlags(CLI::App& command, Layer& layer) {
  AddRecordedFlags(command, "Input settings", SourceSettingTable(), layer.source);
}

void AddDaemonFlags(CLI::App& command, Layer& layer) {
  AddRecordedFlags(command, "Daemon settings", DaemonSettingTable(), layer.daemon);
  AddSourceFlags(command, layer);
  AddRecordedFlags(command, "Forecast settings", ForecastSettings(), layer.stream);
}

}  // namespace takens
