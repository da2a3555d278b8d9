#pragma once

#include <string>

namespace takens::cli {

// Where --report goes. A path that cannot be written fails at once, before the long work, and an earlier
// report there stays until there is a new one.
class ReportFile {
 public:
  // An empty path means that none is wanted.
  explicit ReportFile(std::string path);

  bool wanted() const { return !path_.empty(); }
  void Write(std::string page, bool quiet) const;

 private:
  std::string path_;
};

}  // namespace takens::cli
