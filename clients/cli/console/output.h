#pragma once

#include <string>
#include <string_view>

namespace takens::cli {

// Where results go: a file or, for "-", standard output. A failed write, as on a full disk, throws.
class Output {
 public:
  explicit Output(const std::string& path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Append to it, and then flush. The destructor does not.
  std::string& buffer() { return buffer_; }
  void FlushIfFull();
  void Flush();

 private:
  std::string name_;
  int descriptor_;
  std::string buffer_;
};

// Writes to standard output at once.
void Print(std::string_view text);

// One line on standard error, made printable. A warning starts with the program's name.
void Note(std::string_view line);
void Warn(std::string_view line);

bool OutputIsTerminal();

struct ScreenSize {
  int columns = 80;
  int rows = 24;
};
ScreenSize TerminalSize();

}  // namespace takens::cli
