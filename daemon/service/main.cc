#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "config/read_file.h"
#include "mqtt/abandoned_dials.h"
#include "numerics/level.h"
#include "service/serve.h"
#include "service_config/config.h"
#include "text/printable.h"

namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

constexpr const char* kExamples = R"(
Examples:
  takensd
      Take samples on port 7570 and publish forecasts on 7571. Then try `takens send FILE --stream NAME`.
  takensd --subscribe tcp://sensor:5556 --format text --topic 'plant/*' --horizon 6h
      Forecast a publisher of lines such as "plant/tank1 71.5 1798761600", six hours ahead.
  takensd --subscribe tcp://gateway:5556 --format json --map '/data/level={topic}/level' --alarm-above 95
      Take one field from each JSON message, and warn before it passes 95.
  takensd --subscribe 'mqtt://broker/home/+/temperature' --mqtt-publish mqtt://broker
      Forecast MQTT thermometers, and publish JSON on takens/forecast/NAME.
  takensd --kafka broker:9092
      Be one of any number of workers that share the topic takens.samples. `takens bridge` feeds it.
  takensd --config /etc/takens/takensd.toml --check-config
      Check a file. Each flag is a key in it, with _ for -, and flags override its top level.

SIGHUP reloads the file. SIGTERM saves and stops. Exit status: 0 done, 1 failed, 2 wrong usage or settings.)";

int Fail(int status, std::string_view cause) {
  fmt::print(stderr, "takensd: {}\n", takens::Printable(cause));
  return status;
}

}  // namespace

static int RunTakensd(int argc, char** argv) {
  CLI::App app("Forecasts sensor streams online: samples in and forecasts out, over ZeroMQ, MQTT or Kafka.",
               "takensd");
  app.footer(kExamples);
  app.get_formatter()->column_width(30);
  app.set_version_flag("--version",
                       fmt::format("takensd {} ({})", TAKENS_VERSION, takens::numerics::InstructionLevel()));
  std::string file;
  bool check_only = false;
  takens::Layer flags;
  app.add_option("--config", file, "Read settings from this TOML file")->type_name("FILE");
  app.add_flag("--check-config", check_only, "Check the settings and exit");
  takens::AddDaemonFlags(app, flags);

  try {
    app.parse(argc, argv);
    const auto load = [&] { return takens::LoadConfig(file, flags); };
    if (check_only) {
      const takens::Config config = load();
      fmt::print("The settings are valid: {} subscriptions, {} stream sections.\n",
                 config.subscriptions.size(), config.streams.section_count());
    } else {
      takens::Serve(takens::Role::kDaemon, load);
    }
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return Fail(kWrongUsage, std::string(error.what()) + " (see takensd --help)");
  } catch (const takens::HiddenCredential& error) {
    return Fail(check_only ? 0 : kWrongUsage, std::string(error.what()) + ", which checks the rest");
  } catch (const takens::ConfigError& error) {
    return Fail(kWrongUsage, error.what());
  } catch (const std::exception& error) {
    return Fail(kFailed, error.what());
  }
}

int main(int argc, char** argv) { return takens::FinishProcess(RunTakensd(argc, argv)); }
