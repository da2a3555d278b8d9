#include "console/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "text/printable.h"

namespace takens::cli {

Output::Output(const std::string& path)
    : name_(path == "-" ? "standard output" : path),
      descriptor_(path == "-" ? STDOUT_FILENO
                              : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
}

Output::~Output() {
  if (descriptor_ != STDOUT_FILENO) close(descriptor_);
}

void Output::FlushIfFull() {
  if (buffer_.size() >= size_t{1} << 16) Flush();
}

void Output::Flush() {
  for (std::string_view left = buffer_; !left.empty();) {
    const ssize_t size = write(descriptor_, left.data(), left.size());
    if (size < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
    if (size > 0) left.remove_prefix(size);
  }
  buffer_.clear();
}

void Print(std::string_view text) {
  Output output;
  output.buffer() = text;
  output.Flush();
}

void Note(std::string_view line) { std::fputs((Printable(line) + '\n').c_str(), stderr); }

void Warn(std::string_view line) { Note(fmt::format("takens: {}", line)); }

bool OutputIsTerminal() { return isatty(STDOUT_FILENO) == 1; }

ScreenSize TerminalSize() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

}  // namespace takens::cli
