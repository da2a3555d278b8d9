#include <memory>

#include "commands/commands.h"
#include "service/serve.h"

namespace takens::cli {

void AddBridge(CLI::App& program) {
  Command command(program, "bridge", "Carry ZeroMQ or MQTT sensors into Kafka, and forecasts back out", R"(
  takens bridge --kafka broker:9092
  takens bridge --kafka broker:9092 --subscribe tcp://sensor:5556 --format text
  takens bridge --kafka broker:9092 --subscribe 'mqtt://hub/home/#' --mqtt-publish mqtt://hub
  takens bridge --kafka broker:9092 --config /etc/takens/takensd.toml)");
  const auto file = std::make_shared<std::string>();
  const auto flags = std::make_shared<Layer>();
  command.Flag("--config", "FILE", "Read settings from a file like takensd's. SIGHUP reloads it", *file);
  AddBridgeFlags(command.app(), *flags);
  command.OnRun([file, flags] {
    try {
      Serve(Role::kBridge, [&] { return LoadConfig(*file, *flags, Role::kBridge); });
    } catch (const ConfigError& error) {
      throw std::invalid_argument(error.what());
    }
  });
}

}  // namespace takens::cli
