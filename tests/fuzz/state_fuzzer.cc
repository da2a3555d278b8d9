// Damaged state is refused or works, and never crashes. Random bytes would not get past the first field, so
// the input is a list of edits to sound state. Records are edited beneath their checksums.

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "engine/stream_entry.h"
#include "fuzz_input.h"
#include "store/error.h"
#include "store/journal_page.h"
#include "store/open.h"
#include "store/restore.h"

namespace takens {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSecond = 1'000'000'000;
constexpr int kSoundSteps = 300;

void Edit(std::string& bytes, FuzzInput& input) {
  while (!input.empty() && !bytes.empty()) {
    const size_t at = input.Take<uint32_t>() % bytes.size();
    const size_t length = input.Below(9);
    if (length == 0) bytes.resize(at);
    const std::string_view patch = input.Bytes(length);
    bytes.replace(at, patch.size(), patch);
  }
}

void Feed(Stream& stream, int first, int count) {
  std::vector<Event> events;
  for (int step = first; step < first + count; ++step) {
    const double value =
        std::sin(0.4 * step) + 0.01 * (step * 7919 % 13) + (stream.settings().counter ? 2 * step : 0);
    const int64_t time_ns = step * kSecond;
    stream.Add({{&value, 1}, {&time_ns, 1}, false, time_ns}, events);
  }
}

std::vector<Snapshot> SoundSnapshots() {
  const StreamSettings small{.horizon = {.steps = 3}, .history = {.steps = 160}, .alarm_above = 2};
  std::vector<StreamSettings> variants(4, small);
  variants[1].learning = {.method = Method::kRidge};
  variants[1].step_ns = 2 * kSecond;
  variants[2].learning = {.method = Method::kMlp, .hidden = {4}, .epochs = 2};
  variants[2].hold = true;
  variants[3].learning = {.method = Method::kRidge};
  variants[3].counter = true;

  std::vector<Snapshot> snapshots;
  for (const StreamSettings& settings : variants) {
    StreamEntry entry(std::to_string(snapshots.size()), 0);
    entry.position = 1;
    Feed(entry.stream.emplace(settings, Training::kLockstep), 0, kSoundSteps);
    snapshots.push_back(*TakeSnapshot(entry));
  }
  return snapshots;
}

void FuzzCheckpoint(Snapshot snapshot, FuzzInput& input) {
  Edit(input.Flag() ? snapshot.series : snapshot.models, input);
  StreamEntry entry(snapshot.stream, 0);
  std::optional<Stream>& stream = entry.stream;
  try {
    LoadSnapshot(snapshot, Training::kByJobs, entry);
  } catch (const DamagedState&) {
    Demand(!entry.first_input, "damage leaves nothing half loaded");
  }
  if (!stream) return;
  Forecast forecast;
  std::vector<Event> events;
  for (const int first : {kSoundSteps, kSoundSteps + 8, kSoundSteps + 40}) {
    if (stream->can_predict()) stream->Predict(forecast);
    stream->status();
    Feed(*stream, first, 8);
  }
  stream->Tick(1000 * kSecond, events);
  if (stream->JobDue(JobCost::kCheap)) stream->TakeJob(JobCost::kCheap);
  Archive::Save(*stream);
  stream->SaveModels();
}

void FuzzJournal(FuzzInput& input) {
  std::string page(input.Rest());
  DecodeJournalPage(1, page, [](const Input& /*input*/) {});
  page = Seal(std::move(page), {.position = 1});
  const auto length = static_cast<uint32_t>(page.size());
  page.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  DecodeJournalPage(1, page,
                    [](const Input& entry) { Demand(entry.kind <= InputKind::kForget, "a known kind"); });
}

struct SilentSink : Sink {
  void OnForecast(std::string_view, const Forecast&) override { Demand(false, "a restore is silent"); }
  void OnEvent(std::string_view, const Event&) override { Demand(false, "a restore is silent"); }
  void OnBackfill(std::string_view, const BackfillReport&) override {}
  void OnLoss(std::string_view, std::string_view) override { Demand(false, "checksums catch damage first"); }
};

class DatabaseFuzzer {
 public:
  explicit DatabaseFuzzer(const std::vector<Snapshot>& snapshots) {
    std::string pattern = fs::temp_directory_path() / "takens-fuzz-XXXXXX";
    directory_ = mkdtemp(pattern.data());
    WriteSoundFile(snapshots);
    std::ostringstream bytes;
    bytes << std::ifstream(directory_ / "state.db", std::ios::binary).rdbuf();
    sound_ = bytes.str();
  }
  ~DatabaseFuzzer() { fs::remove_all(directory_); }

  void Fuzz(FuzzInput& input) const {
    for (const auto& entry : fs::directory_iterator(directory_)) fs::remove(entry);
    std::string bytes = sound_;
    Edit(bytes, input);
    std::ofstream(directory_ / "state.db", std::ios::binary) << bytes;

    const auto ignore = [](const std::string& /*warning*/) {};
    SilentSink sink;
    Engine engine({}, [](auto /*stream*/) { return StreamSettings{}; }, sink);
    Ledger ledger;
    try {
      const auto proceed = [] { return true; };
      std::optional<StateFile> file = OpenStateFile(directory_ / "state.db", proceed, ignore);
      Damage damage;
      QueueSavedState(*file, engine, ledger, proceed, ignore, damage);
    } catch (const std::runtime_error& error) {
      Demand(std::string_view(error.what()).find('\n') == std::string_view::npos, "a refusal is one line");
    }
  }

 private:
  void WriteSoundFile(std::vector<Snapshot> snapshots) const {
    InputBuffer inputs;
    inputs.Add({.stream = "1", .samples = {std::array{1.0, 2.0}}, .position = 2});
    StateFile file(directory_ / "state.db");
    file.Write([&] {
      for (Snapshot& saved : snapshots) {
        saved.Seal();
        file.PutCheckpoint({saved.key(), saved.series, saved.models});
      }
      file.PutJournalPage(2, EncodeJournalPage(inputs).bytes);
    });
  }

  fs::path directory_;
  std::string sound_;
};

void Fuzz(FuzzInput input) {
  static const std::vector<Snapshot> snapshots = SoundSnapshots();
  static const DatabaseFuzzer database(snapshots);
  const size_t choice = input.Below(16);
  if (choice == 0) return database.Fuzz(input);
  if (choice == 1) return FuzzJournal(input);
  FuzzCheckpoint(snapshots[choice % snapshots.size()], input);
}

}  // namespace
}  // namespace takens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takens::Fuzz({data, size});
  return 0;
}
