#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace takens::cli {

// One command of `takens`. It keeps CLI11's slow header out of the commands' files.
// What a flag's `take` throws is reported as wrong usage of that flag.
class Command {
 public:
  Command(CLI::App& program, const std::string& name, const std::string& summary,
          const std::string& examples);

  void Argument(const std::string& name, const std::string& help, std::string& value, bool required = true);
  // Flags added from now on are listed under this heading.
  void Group(std::string heading) { heading_ = std::move(heading); }
  void Switch(const std::string& flag, const std::string& help, bool& value);
  void Flag(const std::string& flag, const std::string& placeholder, const std::string& help,
            std::function<void(const std::string&)> take);
  void Flag(const std::string& flag, const std::string& placeholder, const std::string& help,
            std::string& value);
  // `take` gets the word of each use, where a Flag takes only the last.
  void Repeated(const std::string& flag, const std::string& placeholder, const std::string& help,
                std::function<void(const std::string&)> take);
  // Takes every word up to the next flag, and may be repeated.
  void List(const std::string& flag, const std::string& placeholder, const std::string& help,
            std::vector<std::string>& values);
  // `run` fails by throwing: std::invalid_argument for wrong usage, anything else for a failure.
  void OnRun(std::function<void()> run);

  CLI::App& app() { return *app_; }

 private:
  CLI::App* app_;
  std::string heading_ = "Options";
};

// Parses the command line, runs the command and returns the exit status.
int RunProgram(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands);

}  // namespace takens::cli
