#include "table/table_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>

#include "text/printable.h"

namespace takens {
namespace {

constexpr int kPauseMs = 200;

Recording NamingFile(const std::string& name, const auto& read) {
  try {
    return read();
  } catch (const TableError& error) {
    throw TableError(fmt::format("{}: {}", name, error.what()));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace

TableFile::TableFile(const std::string& path, TableOptions options)
    : name_(path == "-" ? "standard input" : Printable(path)),
      live_(IsLive(path)),
      descriptor_(path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)),
      parser_(std::move(options)),
      chunk_(size_t{1} << 16, '\0') {
  if (descriptor_ < 0) throw TableError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
}

TableFile::~TableFile() {
  if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

bool TableFile::IsLive(const std::string& path) {
  struct stat status{};
  return (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) == 0 &&
         !S_ISREG(status.st_mode);
}

Recording TableFile::ReadAll() {
  return NamingFile(name_, [this] {
    while (ReadChunk()) {
    }
    return parser_.Finish();
  });
}

std::optional<Recording> TableFile::ReadSome() {
  if (ended_) return std::nullopt;
  return live_ ? NamingFile(name_, [this] { return ReadLive(); }) : ReadAll();
}

Recording TableFile::ReadLive() {
  if (!Readable(kPauseMs)) return parser_.TakeReady(/*paused=*/true);
  // The first rows gather for a moment, so that a file piped in at once is read just as the file is.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(flowing_ ? 0 : kPauseMs);
  do {
    if (!ReadChunk()) return parser_.Finish();
  } while (std::chrono::steady_clock::now() < deadline && Readable(kPauseMs / 2));
  Recording series = parser_.TakeReady(/*paused=*/false);
  flowing_ = flowing_ || !series.values.empty();
  return series;
}

bool TableFile::Readable(int timeout_ms) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  return poll(&wanted, 1, timeout_ms) > 0;
}

bool TableFile::ReadChunk() {
  const ssize_t size = read(descriptor_, chunk_.data(), chunk_.size());
  if (size < 0 && errno != EINTR && errno != EAGAIN) throw TableError(std::strerror(errno));
  if (size < 0) Readable(kPauseMs);
  if (size > 0) parser_.Feed(std::string_view(chunk_).substr(0, size));
  ended_ = size == 0;
  return !ended_;
}

}  // namespace takens
