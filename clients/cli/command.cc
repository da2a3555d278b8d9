#include "command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "console/output.h"
#include "numerics/level.h"
#include "text/printable.h"

namespace takens::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

constexpr const char* kProgramExamples = R"(Examples:
  takens demo                               watch a chaotic sensor being forecast
  takens backtest tank.csv --horizon 6h     see how well a recording can be forecast
  takens send tank.csv --stream tank        feed it to a running takensd
  takens watch tank                         follow its forecasts and events

Run "takens COMMAND --help" for a command's flags.
Exit status: 0 done, 1 failed, 2 wrong usage.)";

int ExplainUsage(const CLI::App& program, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const std::vector<std::string> unknown = program.remaining(/*recurse=*/true);
  std::string problem = error.what();
  // CLI11 would complain of what is then missing, and not of the word that was mistyped.
  if (!unknown.empty()) {
    const char* kind = unknown[0].starts_with('-') ? "unknown flag"
                       : chosen.empty()            ? "unknown command"
                                                   : "unexpected argument";
    problem = fmt::format("{} {}", kind, Quoted(unknown[0]));
  } else if (chosen.empty()) {
    problem = "name a command, such as demo, backtest or send";
  }
  Warn(fmt::format("{} (see takens {}--help)", problem, chosen.empty() ? "" : chosen[0]->get_name() + " "));
  return kWrongUsage;
}

CLI::callback_t ForEachWord(const std::string& flag, std::function<void(const std::string&)> take) {
  return [flag, take = std::move(take)](const CLI::results_t& words) {
    try {
      for (const std::string& word : words) take(word);
    } catch (const std::exception& error) {
      throw CLI::ValidationError(flag, error.what());
    }
    return true;
  };
}

}  // namespace

Command::Command(CLI::App& program, const std::string& name, const std::string& summary,
                 const std::string& examples)
    : app_(program.add_subcommand(name, summary)) {
  app_->group("Commands")->footer("Examples:" + examples);
}

void Command::Argument(const std::string& name, const std::string& help, std::string& value, bool required) {
  app_->add_option(name, value, help)->required(required)->type_name("");
}

void Command::Switch(const std::string& flag, const std::string& help, bool& value) {
  app_->add_flag(flag, value, help)->group(heading_);
}

void Command::Flag(const std::string& flag, const std::string& placeholder, const std::string& help,
                   std::function<void(const std::string&)> take) {
  app_->add_option(flag, ForEachWord(flag, std::move(take)), help)
      ->group(heading_)
      ->type_name(placeholder)
      ->take_last();
}

void Command::Repeated(const std::string& flag, const std::string& placeholder, const std::string& help,
                       std::function<void(const std::string&)> take) {
  app_->add_option(flag, ForEachWord(flag, std::move(take)), help)
      ->group(heading_)
      ->type_name(placeholder)
      ->take_all();
}

void Command::Flag(const std::string& flag, const std::string& placeholder, const std::string& help,
                   std::string& value) {
  Flag(flag, placeholder, help, [&value](const std::string& word) { value = word; });
}

void Command::List(const std::string& flag, const std::string& placeholder, const std::string& help,
                   std::vector<std::string>& values) {
  app_->add_option(flag, values, help)->group(heading_)->type_name(placeholder);
}

void Command::OnRun(std::function<void()> run) { app_->callback(std::move(run)); }

int RunProgram(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands) {
  CLI::App program("Forecasts sensor streams: the command line of the takensd daemon.", "takens");
  program.set_version_flag("--version",
                           fmt::format("takens {} ({})", TAKENS_VERSION, numerics::InstructionLevel()));
  program.get_formatter()->column_width(32);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  add_commands(program);
  program.require_subcommand(1)->footer(kProgramExamples);
  try {
    program.parse(argc, argv);
    return 0;
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    return ExplainUsage(program, error);
  } catch (const std::invalid_argument& error) {
    Warn(error.what());
    return kWrongUsage;
  } catch (const std::exception& error) {
    Warn(error.what());
    return kFailed;
  }
}

}  // namespace takens::cli
