#include "demo/private_daemon.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <thread>

namespace takens::cli {
namespace {

std::filesystem::path MakePrivateFolder() {
  constexpr size_t kLongestBase = 80;  // The path of a socket has room for 107 bytes.
  const std::filesystem::path base = std::filesystem::temp_directory_path();
  std::string path = (base.native().size() <= kLongestBase ? base : "/tmp") / "takens-demo-XXXXXX";
  if (mkdtemp(path.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + path);
  return path;
}

}  // namespace

PrivateDaemon::PrivateDaemon(const std::vector<std::string>& flags, const std::string& settings) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("takensd");
  if (access(program.c_str(), X_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
  folder_ = MakePrivateFolder();
  std::ofstream(folder_ / "takensd.toml") << settings;
  std::vector<std::string> words = {program,
                                    "--ingest",
                                    ingest_endpoint(),
                                    "--publish",
                                    publish_endpoint(),
                                    "--config",
                                    folder_ / "takensd.toml",
                                    "--state-dir",
                                    folder_ / "state"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start takensd");
  if (pid_ > 0) return;
  // Ctrl-C is for us to handle, and the daemon must not outlive us even if we are killed.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const int log = open((folder_ / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  execv(arguments[0], arguments.data());
  _exit(EXIT_FAILURE);
}

PrivateDaemon::~PrivateDaemon() {
  if (pid_ > 0) {
    kill(pid_, SIGTERM);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string PrivateDaemon::AwaitHttpAddress() {
  constexpr std::string_view kLabel = ", http ";
  for (int tries = 0; tries < 3000; ++tries) {
    CheckRunning();
    std::ifstream log(folder_ / "log");
    for (std::string line; std::getline(log, line) && !log.eof();) {
      const size_t label = line.rfind(kLabel, line.find(" subscriptions, "));
      if (line.find("ready: ") == std::string::npos || label == std::string::npos) continue;
      line.erase(0, label + kLabel.size());
      return line.substr(0, line.find(','));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("takensd did not start");
}

void PrivateDaemon::CheckRunning() {
  if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) == 0) return;
  pid_ = -1;
  std::string last_line = "it left no message";
  std::ifstream log(folder_ / "log");
  for (std::string line; std::getline(log, line);) last_line = line;
  throw std::runtime_error("takensd stopped: " + last_line);
}

}  // namespace takens::cli
