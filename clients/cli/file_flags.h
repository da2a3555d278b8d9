#pragma once

#include <string>
#include <vector>

#include "command.h"
#include "table/table.h"

namespace takens::cli {

// The FILE argument of a command, and the flags that say how to read it.
class FileFlags {
 public:
  void AddTo(Command& command);

  // These are valid once the command line has been parsed.
  std::string path() const;
  TableOptions options() const;
  TimeZone zone() const { return options_.zone.value_or(TimeZone()); }

  // The file's name and any column or sensor chosen from it, to head a report.
  std::string title() const;
  // The file's name without its extension, or "stdin".
  std::string stream_name() const;
  // Throws std::invalid_argument if `output`, which `flag` gave, is the file itself.
  void RefuseToOverwrite(const std::string& flag, const std::string& output) const;

  // Reads the whole file and, unless `quiet`, notes what was taken from it.
  Recording Read(bool quiet) const;

 private:
  std::string path_;
  std::vector<std::string> missing_;
  TableOptions options_;
};

}  // namespace takens::cli
