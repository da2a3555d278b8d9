#include "config/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "config/forecast_settings.h"

namespace takens {

std::string FlagName(std::string_view key) {
  std::string flag = "--" + std::string(key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void AddFlag(CLI::App& command, const std::string& group, std::string_view key, Arity arity,
             std::string_view placeholder, std::string_view help, std::function<void(const Words&)> take) {
  const std::string flag = FlagName(key);
  CLI::callback_t callback = [flag, take = std::move(take)](const Words& words) {
    try {
      take(words);
    } catch (const ConfigError& error) {
      throw CLI::ValidationError(flag, error.what());
    }
    return true;
  };

  CLI::Option* option = command.add_option(flag, std::move(callback), std::string(help));
  option->group(group)->type_name(std::string(placeholder));
  if (arity == Arity::kSwitch) option->expected(0);
  if (arity == Arity::kList) option->delimiter(',');
  const bool many = arity == Arity::kList || arity == Arity::kRepeated;
  option->multi_option_policy(many ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

void AddForecastFlags(CLI::App& command, StreamSettings& settings, std::span<const std::string_view> keys) {
  for (const Setting<StreamSettings>& row : ForecastSettings()) {
    if (!keys.empty() && std::ranges::count(keys, row.key) == 0) continue;
    if (command.get_option_no_throw(FlagName(row.key)) != nullptr) continue;
    AddFlag(
        command, "Forecast settings", row.key, row.arity, row.placeholder, row.help,
        [&row, &settings](const Words& words) { row.assign(settings, CheckedAssignment(row, words).words); });
  }
}

}  // namespace takens
