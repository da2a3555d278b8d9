#include "format1/upgrade.h"

#include <xxhash.h>

#include "format1/models.h"
#include "format1/series_layout.h"

namespace takens::format1 {
namespace {

// A record ended in its XXH3, seeded with the XXH3 of its name, itself seeded with its position.
std::string_view Checked(std::string_view sealed, RecordKey key) {
  if (sealed.size() < sizeof(U64)) throw DamagedState("the record ends early");
  const std::string_view bytes = sealed.substr(0, sealed.size() - sizeof(U64));
  const U64 seed = XXH3_64bits_withSeed(key.name.data(), key.name.size(), key.position);
  if (Reader(sealed.substr(bytes.size())).Take<U64>() !=
      XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed)) {
    throw DamagedState("the checksum is wrong");
  }
  return bytes;
}

template <class Layout>
Layout ReadWhole(std::string_view bytes) {
  Reader reader(bytes);
  auto record = reader.Take<Layout>();
  reader.ExpectEnd();
  return record;
}

template <class Layout>
std::string Upgrade(std::string_view sealed, RecordKey key) try {
  return Seal(Archive::Save(ReadWhole<Layout>(Checked(sealed, key))), key);
} catch (const DamagedState&) {
  return {};
}

// The series ended in a byte that told a whole stream from its only input. `models` may throw.
template <class Models>
void UpgradeParts(std::string_view series, const Models& models, RecordKey key, Checkpoint& out) {
  const std::string_view bytes = series.substr(0, series.size() - 1);
  if (series.ends_with('F')) {
    auto first_input = ReadWhole<FirstInput>(bytes);
    out = {Seal(Archive::Save([&](Archive& archive) { archive(2, first_input); }), key), Seal({}, key)};
  } else if (series.ends_with('S')) {
    auto stream = ReadWhole<Stream>(bytes);
    out.series = Seal(Archive::Save([&](Archive& archive) { archive(1, stream); }), key);
    const StreamSettings& settings = std::get<StreamSettings>(stream.fields);
    const U8 method = std::get<U8>(std::get<LearningOptions>(settings.fields).fields);
    out.models = Seal(TranslateModels(models(), method), key);
  }
}

}  // namespace

Checkpoint UpgradeRow(std::string_view series, std::string_view models, RecordKey key) {
  Checkpoint checkpoint;
  try {
    UpgradeParts(Checked(series, key), [&] { return Checked(models, key); }, key, checkpoint);
  } catch (const DamagedState&) {  // NOLINT(bugprone-empty-catch): what was not reached stays empty.
  }
  return checkpoint;
}

// The series and the models shared one checksum.
Checkpoint UpgradeChunks(std::string_view chunks, size_t series_bytes, RecordKey key) {
  Checkpoint checkpoint;
  try {
    const std::string_view bytes = Checked(chunks, key);
    const std::string_view series = bytes.substr(0, series_bytes);
    UpgradeParts(series, [&] { return bytes.substr(series.size()); }, key, checkpoint);
  } catch (const DamagedState&) {  // NOLINT(bugprone-empty-catch): what was not reached stays empty.
  }
  return checkpoint;
}

// In both formats each input follows its 32-bit length, and has the next position.
std::string UpgradeJournalPage(std::string_view page, uint64_t position) {
  using Input = Record<U8, std::string, List<F64>, List<I64>, bool, Maybe<I64>>;
  std::string upgraded;
  while (!page.empty()) {
    const size_t size = page.size() < sizeof(U32) ? page.size() : sizeof(U32) + Reader(page).Take<U32>();
    const std::string_view framed = page.substr(0, size);
    const std::string input =
        Upgrade<Input>(framed.substr(std::min(sizeof(U32), size)), {.position = position++});
    const auto length = static_cast<U32>(input.size());
    upgraded.append(reinterpret_cast<const char*>(&length), sizeof length).append(input);
    page.remove_prefix(framed.size());
  }
  return upgraded;
}

std::string UpgradeMarker(std::string_view marker, RecordKey key) {
  return Upgrade<Record<std::string, std::string, I32, I64, I64>>(marker, key);
}

std::string UpgradeHead(std::string_view head, RecordKey key) {
  return Upgrade<Record<U64, U64, U32, U64>>(head, key);
}

}  // namespace takens::format1
