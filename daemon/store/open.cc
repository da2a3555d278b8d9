#include "store/open.h"

#include <fmt/core.h>
#include <unistd.h>

#include "store/copy_rows.h"
#include "store/durable.h"
#include "store/error.h"
#include "text/printable.h"

namespace takens {
namespace {

namespace fs = std::filesystem;

// Why a file is replaced. The word goes into the names of the new file and the old.
constexpr std::string_view kDamaged = "damaged";
constexpr std::string_view kOld = "old";

fs::path WithSuffix(fs::path path, std::string_view suffix) { return path += suffix; }
fs::path ReplacementOf(const fs::path& path, std::string_view why) {
  return WithSuffix(path, fmt::format(".replaces-{}", why));
}

void RenameDatabase(const fs::path& from, const fs::path& to) {
  if (fs::exists(WithSuffix(from, "-wal"))) RenameDurably(WithSuffix(from, "-wal"), WithSuffix(to, "-wal"));
  RenameDurably(from, to);
}

fs::path NameToKeep(const fs::path& path, std::string_view why) {
  fs::path kept;
  for (int n = 1; kept.empty() || fs::exists(kept); ++n)
    kept = WithSuffix(path, fmt::format(".{}-{}", why, n));
  return kept;
}

// Sets the old file aside, and puts its finished replacement in its place. It can be taken up at any point.
void Replace(const fs::path& path, std::string_view why,
             const std::function<void(const std::string&)>& warn) {
  if (fs::exists(path)) {
    const fs::path kept = NameToKeep(path, why);
    RenameDatabase(path, kept);
    warn(fmt::format("the saved state {}, and keeping the file as {}",
                     why == kOld ? "has an earlier format: going on with an upgraded copy"
                                 : "is damaged: going on with what could be read",
                     Printable(kept.string())));
  }
  RenameDurably(ReplacementOf(path, why), path);
}

}  // namespace

std::optional<StateFile> OpenStateFile(const fs::path& path, const std::function<bool()>& proceed,
                                       const std::function<void(const std::string&)>& warn,
                                       size_t mapped_bytes, Damage* damage) {
  const fs::path partial = WithSuffix(path, ".partial");
  fs::remove(partial);
  for (const std::string_view why : {kDamaged, kOld}) {
    // While the old file is whole, an earlier release may have used it since the copy was made.
    const bool old_is_whole = fs::exists(path) && !fs::exists(WithSuffix(NameToKeep(path, why), "-wal"));
    if (old_is_whole) fs::remove(ReplacementOf(path, why));
    if (fs::exists(ReplacementOf(path, why))) Replace(path, why, warn);
  }
  // Takens 0.1.0 leaves its state under this name if it is killed at the end of a salvage.
  if (const fs::path salvaged = WithSuffix(path, ".salvaged"); !fs::exists(path) && fs::exists(salvaged))
    RenameDatabase(salvaged, path);

  std::optional<StateFile> file(path);
  const bool sound = file->IsSound(mapped_bytes);
  const bool format1 = file->version() == 1;
  if (sound && !format1) return file;
  file.reset();

  // However the copy ends, no part of one is left to fill the disk.
  const auto remove = [](const fs::path* unfinished) { unlink(unfinished->c_str()); };
  const std::unique_ptr<const fs::path, decltype(remove)> cleanup(&partial);
  try {
    const std::optional<uint64_t> nameless = CopyReadableRows(path, format1, partial, proceed);
    if (!nameless) return std::nullopt;
    if (damage != nullptr && !sound) *damage = {.records = *nameless, .streams = *nameless, .in_pages = true};
    if (*nameless > 0) warn(fmt::format("{} streams are lost to damage, names and all", *nameless));
  } catch (const DamagedDatabase&) {
    throw;
  } catch (const StoreError& error) {
    throw StoreError(
        fmt::format("{} it needs room for a copy of about {} MB beside it, and the copy failed: {}",
                    sound ? "upgrading" : "repairing", fs::file_size(path) / 1'000'000 + 1, error.what()));
  }
  fs::permissions(partial, fs::status(path).permissions());
  RenameDurably(partial, ReplacementOf(path, sound ? kOld : kDamaged));
  Replace(path, sound ? kOld : kDamaged, warn);
  return StateFile(path);
}

}  // namespace takens
