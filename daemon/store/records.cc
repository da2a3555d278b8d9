#include "store/records.h"

#include <xxhash.h>

#include <cstring>

#include "archive/archive.h"

namespace takens {
namespace {

struct JournalEntry {
  InputKind kind = InputKind::kSamples;
  std::string stream;
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  bool reset = false;
  std::optional<int64_t> arrival_ns;

  void Transfer(Archive& archive) {
    archive(kind, stream, values, times_ns, reset, arrival_ns);
    archive.Require(kind <= InputKind::kDrop, "an input of an unknown kind");
  }
};

uint64_t Checksum(std::string_view record, std::string_view stream, uint64_t position) {
  return XXH3_64bits_withSeed(record.data(), record.size(),
                              XXH3_64bits_withSeed(stream.data(), stream.size(), position));
}

template <class T>
void AppendInteger(std::string& bytes, T number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class T>
T IntegerIn(std::string_view bytes) {
  T number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

bool LoadEntry(std::string_view record, uint64_t position, JournalEntry& entry) {
  if (!Unseal(record, {}, position)) return false;
  try {
    Archive::Load(record, entry);
    return true;
  } catch (const DamagedState&) {
    return false;
  }
}

}  // namespace

void Seal(std::string& record, std::string_view stream, uint64_t position) {
  AppendInteger(record, Checksum(record, stream, position));
}

bool Unseal(std::string_view& record, std::string_view stream, uint64_t position) {
  if (record.size() < sizeof(uint64_t)) return false;
  const auto stored = IntegerIn<uint64_t>(record.substr(record.size() - sizeof(uint64_t)));
  record.remove_suffix(sizeof stored);
  return stored == Checksum(record, stream, position);
}

JournalPage EncodeJournalPage(const InputBuffer& inputs) {
  JournalPage page{inputs[0].position};
  page.bytes.reserve(inputs.bytes());
  JournalEntry entry;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input input = inputs[i];
    entry.kind = input.kind;
    entry.stream = input.stream;
    entry.values.assign(input.samples.values.begin(), input.samples.values.end());
    entry.times_ns.assign(input.samples.times_ns.begin(), input.samples.times_ns.end());
    entry.reset = input.samples.reset;
    entry.arrival_ns = input.samples.arrival_ns;

    uint32_t length = 0;
    AppendInteger(page.bytes, length);
    const size_t start = page.bytes.size();
    Archive::Append(entry, page.bytes);
    AppendInteger(page.bytes, Checksum(std::string_view(page.bytes).substr(start), {}, page.position + i));
    length = page.bytes.size() - start;
    std::memcpy(&page.bytes[start - sizeof length], &length, sizeof length);
  }
  return page;
}

bool DecodeJournalPage(uint64_t position, std::string_view bytes,
                       const std::function<void(const Input&)>& visit) {
  bool whole = true;
  JournalEntry entry;
  for (; bytes.size() >= sizeof(uint32_t); ++position) {
    const auto length = IntegerIn<uint32_t>(bytes);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size()) return false;
    if (LoadEntry(bytes.substr(0, length), position, entry)) {
      visit({entry.kind,
             entry.stream,
             {entry.values, entry.times_ns, entry.reset, entry.arrival_ns},
             position});
    } else {
      whole = false;
    }
    bytes.remove_prefix(length);
  }
  return whole && bytes.empty();
}

}  // namespace takens
