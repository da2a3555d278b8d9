#include "store/restore.h"

#include <fmt/core.h>

#include "store/records.h"
#include "store/replayer.h"
#include "text/printable.h"

namespace takens {

RestoreSummary QueueSavedState(StateFile& file, Engine& engine, Ledger& ledger,
                               const std::function<bool()>& proceed,
                               const std::function<void(const std::string&)>& warn) {
  constexpr uint64_t kMaxWarnings = 20;
  RestoreSummary summary;
  const auto report_damage = [&](const std::string& what) {
    if (++summary.damaged_records <= kMaxWarnings) warn(what);
  };

  file.ReadCheckpoints([&](CheckpointRow row) {
    const size_t bytes = row.series.size() + row.models.size();
    if (!Unseal(row.series, row.stream, row.position)) {
      report_damage(
          fmt::format("stream {}: its saved history is damaged, so it starts afresh", Quoted(row.stream)));
      ledger.NoteObsolete(row.stream);
      return true;
    }
    ledger.NoteRestored(row.stream, row.position, bytes);
    if (!Unseal(row.models, row.stream, row.position)) {
      report_damage(
          fmt::format("stream {}: its saved models are damaged, so it retrains", Quoted(row.stream)));
      row.models = {};
      ledger.NoteChange(row.stream);
    }
    engine.Import({std::string(row.stream), row.position, std::string(row.series), std::string(row.models)});
    return summary.finished = proceed();
  });
  if (!summary.finished) return summary;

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
    return summary.finished = replayer.Pass(/*last=*/false);
  });
  summary.finished = summary.finished && replayer.Pass(/*last=*/true);

  if (summary.damaged_records > kMaxWarnings) {
    warn(fmt::format("{} more saved records are damaged", summary.damaged_records - kMaxWarnings));
  }
  return summary;
}

}  // namespace takens
