#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "commands/commands.h"
#include "console/interrupt.h"
#include "console/output.h"
#include "console/wording.h"
#include "demo/lorenz.h"
#include "demo/plant.h"
#include "demo/private_daemon.h"
#include "demo/scoreboard.h"
#include "demo/screen.h"
#include "demo/textbook.h"
#include "flag_values.h"
#include "takens/client/sender.h"
#include "takens/client/subscriber.h"
#include "takens/v1/takens.pb.h"
#include "views/backtest_report.h"
#include "views/messages.h"

namespace takens::cli {
namespace {

using DemoClock = std::chrono::steady_clock;

constexpr const char* kDemoStream = "lorenz";
constexpr double kLorenzStep = 0.03;
constexpr size_t kDemoHorizon = 100;
constexpr size_t kPastReadings = 4000;  // Sent at once, so that there is something to learn from.
constexpr auto kReadingInterval = std::chrono::milliseconds(40);
constexpr double kUnattendedSeconds = 10;
constexpr auto kDemoPatience = std::chrono::seconds(30);

class Demo {
 public:
  explicit Demo(const std::string& http)
      : daemon_({"--horizon", std::to_string(kDemoHorizon), "--http", http}, Plant::Settings()) {}

  void Run(std::optional<double> seconds) {
    try {
      Stream(seconds);
    } catch (const client::Error&) {
      daemon_.CheckRunning();  // Its own last words explain more.
      throw;
    }
  }

  std::string Summary() const {
    if (scores_.forecasts() == 0) return "Stopped before the first forecast.\n";
    std::vector<double> levels;
    for (const v1::Interval& interval : latest_.intervals()) levels.push_back(interval.level());
    return fmt::format(
        "takensd took {} of a Lorenz sensor over ZeroMQ, and published {} of {} steps.\n"
        "At the end it was {}, led by the model {}, and skilful for {}.\n\n{}",
        Counted(sent_, "sample"), Counted(scores_.forecasts(), "forecast"), kDemoHorizon,
        StateName(latest_.state()), latest_.model(), Counted(latest_.skilful_steps(), "step"),
        ScoresByLead(scores_.by_lead(), scores_.overall(), levels, "the last reading"));
  }

 private:
  void Stream(std::optional<double> seconds) {
    const std::string address = daemon_.AwaitHttpAddress();
    const std::string remark =
        address == "off"
            ? ""
            : fmt::format("The dashboard, with {} more sensors: http://{}/", Plant::size(), address);
    if (!remark.empty()) Note(remark);
    const client::ConnectOptions options{.timeout = kDemoPatience};
    client::Subscriber subscriber(
        {kDemoStream, [this](const v1::Forecast& forecast, uint64_t) { OnForecast(forecast); }},
        daemon_.publish_endpoint(), options);
    client::Sender sender(daemon_.ingest_endpoint(), options);
    if (OutputIsTerminal()) screen_.emplace(remark);
    SendReadings(sender, kPastReadings);
    const DemoClock::time_point start = DemoClock::now();
    DemoClock::time_point due = start + kReadingInterval;
    // However short the run, it waits for one forecast.
    while (!Interrupted() &&
           (!seconds || scores_.forecasts() == 0 || due - start < std::chrono::duration<double>(*seconds))) {
      daemon_.CheckRunning();
      if (scores_.forecasts() == 0 && due - start > kDemoPatience)
        throw std::runtime_error("takensd published no forecast");
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - DemoClock::now());
      if (subscriber.Receive(std::max(left, std::chrono::milliseconds(0))) || DemoClock::now() < due)
        continue;
      SendReadings(sender, 1);
      plant_.SendDue(sender);
      due = std::max(due + kReadingInterval, DemoClock::now());
    }
    screen_.reset();
  }

  void SendReadings(client::Sender& sender, size_t count) {
    while (truth_.size() < sent_ + count + kDemoHorizon) truth_.push_back(sensor_.Next());
    sender.Send(kDemoStream, std::span(truth_).subspan(sent_, count));
    sent_ += count;
  }

  void OnForecast(const v1::Forecast& forecast) {
    latest_ = forecast;
    const std::span<const double> truth = std::span(truth_).first(forecast.origin() + kDemoHorizon);
    scores_.Add(forecast, truth.last(kDemoHorizon + 1));
    if (screen_) screen_->Draw(forecast, truth, scores_.overall());
  }

  PrivateDaemon daemon_;
  LorenzSensor sensor_{kLorenzStep};
  Plant plant_;
  std::vector<double> truth_;  // It runs a horizon ahead of what has been sent.
  size_t sent_ = 0;
  v1::Forecast latest_;
  Scoreboard scores_;
  std::optional<DemoScreen> screen_;
};

struct DemoFlags {
  std::optional<double> seconds;
  std::string http;
  bool textbook = false;
  std::string report_path;
  std::optional<uint64_t> seed;
};

std::string RunLiveDemo(std::optional<double> seconds, const std::string& http) {
  CatchInterrupts();
  if (!OutputIsTerminal()) {
    seconds = seconds.value_or(kUnattendedSeconds);
    Note(fmt::format("Forecasting a simulated Lorenz sensor for {} s; on a terminal, this is a live chart.",
                     *seconds));
  }
  Demo demo(http.empty() ? "127.0.0.1:0" : http);
  demo.Run(seconds);
  return demo.Summary();
}

void RunDemo(const DemoFlags& flags) {
  if (flags.textbook) {
    if (flags.seconds || !flags.http.empty())
      throw std::invalid_argument("--textbook runs no daemon, so it takes no --seconds or --http");
    return RunTextbook(flags.seed.value_or(0), ReportFile(flags.report_path));
  }
  if (flags.seed || !flags.report_path.empty())
    throw std::invalid_argument("--report and --seed need --textbook");
  Print(RunLiveDemo(flags.seconds, flags.http));
}

}  // namespace

void AddDemo(CLI::App& program) {
  Command command(program, "demo", "Run a private takensd on simulated sensors, and chart its forecasts", R"(
  takens demo
  takens demo --seconds 30 > summary.txt
  takens demo --textbook --report lorenz.html)");
  const auto flags = std::make_shared<DemoFlags>();
  command.Flag("--seconds", "N", "Stop after this long [on a terminal at Ctrl-C, otherwise 10]",
               [flags](const std::string& word) { flags->seconds = ToPositive(word); });
  command.Flag("--http", "HOST:PORT", "Where to serve the dashboard, on loopback [a free port]", flags->http);
  command.Group("The textbook experiment");
  command.Switch("--textbook", "Instead, fit ridge and an MLP once to Lorenz's x, and let them run free",
                 flags->textbook);
  command.Flag("--report", "OUT.html", "Write its page of charts", flags->report_path);
  command.Flag("--seed", "N", "Of the MLP's training [0]",
               [flags](const std::string& word) { flags->seed = ToInteger<uint64_t>(word); });
  command.OnRun([flags] { RunDemo(*flags); });
}

}  // namespace takens::cli
