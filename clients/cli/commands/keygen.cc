#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "commands/commands.h"
#include "console/output.h"
#include "takens/client/connection.h"

namespace takens::cli {
namespace {

// Never overwrites, since a key that is in use cannot be made again.
void WriteNewKey(const std::string& path, const std::string& key, mode_t mode) {
  const std::string line = key + '\n';
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot create " + path);
  const int error = write(descriptor, line.data(), line.size()) == std::ssize(line) ? 0 : errno;
  close(descriptor);
  if (error == 0) return;
  unlink(path.c_str());
  throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

void RunKeygen(const std::string& name) {
  const client::KeyPair keys = client::GenerateKeyPair();
  WriteNewKey(name + ".key", keys.secret_key, 0600);
  try {
    WriteNewKey(name + ".pub", keys.public_key, 0644);
  } catch (const std::system_error&) {
    unlink((name + ".key").c_str());
    throw;
  }
  Print(keys.public_key + '\n');
  Note(fmt::format("Wrote the secret key to {0}.key and the public key to {0}.pub.", name));
}

}  // namespace

void AddKeygen(CLI::App& program) {
  Command command(program, "keygen", "Make a CURVE key pair, for a daemon or for one of its clients", R"(
  takens keygen daemon; takens keygen sensor
  takensd --curve-key daemon.key --curve-clients sensor.pub --ingest tcp://0.0.0.0:7570
  takens send - --stream tank --to tcp://HOST:7570 --curve-key sensor.key --curve-server daemon.pub)");
  const auto name = std::make_shared<std::string>();
  command.Argument("NAME", "Writes NAME.key, which is secret, and NAME.pub", *name);
  command.OnRun([name] { RunKeygen(*name); });
}

}  // namespace takens::cli
