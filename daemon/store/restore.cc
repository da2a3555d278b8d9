#include "store/restore.h"

#include <fmt/core.h>

#include "store/journal_page.h"
#include "store/replayer.h"
#include "text/printable.h"

namespace takens {

bool QueueSavedState(StateFile& file, Engine& engine, Ledger& ledger, const std::function<bool()>& proceed,
                     const std::function<void(const std::string&)>& warn, Damage& damage) {
  constexpr uint64_t kMaxWarnings = 20;
  bool going = true;
  uint64_t damaged_records = 0;
  const auto report_damage = [&](const std::string& what) {
    if (++damaged_records <= kMaxWarnings) warn(what);
  };

  if (const auto silence = file.ReadFact<SilenceClock::Record>(kSilenceFact)) engine.ResumeSilence(*silence);
  file.ReadCheckpoints([&](const CheckpointRow& row) {
    const auto& [stream, position] = row.key;
    const std::optional<std::string_view> series = Unseal(row.series, row.key);
    const std::optional<std::string_view> models = Unseal(row.models, row.key);
    damage.streams += series && models ? 0 : 1;
    if (!series) {
      report_damage(
          fmt::format("stream {}: its saved history is damaged, so it starts afresh", Quoted(stream)));
      ledger.NoteObsolete(stream);
      return true;
    }
    ledger.NoteRestored(stream, position, row.series.size() + row.models.size());
    if (!models) {
      report_damage(fmt::format("stream {}: its saved models are damaged, so it retrains", Quoted(stream)));
      ledger.NoteChange(stream);
    }
    engine.Import({std::string(stream), position, std::string(*series), std::string(models.value_or(""))});
    return going = proceed();
  });
  if (!going) return false;

  Replayer replayer(engine, ledger, proceed);
  file.ReadJournal([&](uint64_t position, std::string_view page) {
    bool any = false;
    const bool whole = DecodeJournalPage(position, page, [&](const Input& input) {
      any = true;
      replayer.Add(input);
    });
    // Without one sound input, not even the page's position can be believed.
    if (any) ledger.NotePage(position, page.size());
    if (!whole) report_damage("a page of the saved journal is damaged, and some of its samples are lost");
    return going = replayer.Pass(/*last=*/false);
  });
  going = going && replayer.Pass(/*last=*/true);

  if (damaged_records > kMaxWarnings) {
    warn(fmt::format("{} more saved records are damaged", damaged_records - kMaxWarnings));
  }
  damage.records += damaged_records;
  return going;
}

}  // namespace takens
