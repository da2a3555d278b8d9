#include "report_file.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "console/output.h"

namespace takens::cli {

ReportFile::ReportFile(std::string path) : path_(std::move(path)) {
  if (!wanted()) return;
  if (path_ == "-") throw std::invalid_argument("--report needs the name of a file");
  const std::filesystem::path file = std::filesystem::absolute(path_);
  if (access((std::filesystem::exists(file) ? file : file.parent_path()).c_str(), W_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

void ReportFile::Write(std::string page, bool quiet) const {
  Output output(path_);
  output.buffer() = std::move(page);
  output.Flush();
  if (!quiet) Note("Wrote " + path_ + "; open it in a browser.");
}

}  // namespace takens::cli
