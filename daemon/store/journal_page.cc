#include "store/journal_page.h"

#include <cstring>

#include "archive/archive.h"
#include "archive/envelope.h"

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
    archive(1, kind)(2, stream)(3, values)(4, times_ns)(5, reset)(6, arrival_ns);
    archive.Require(kind <= InputKind::kForget, "an input of an unknown kind");
  }
};

}  // namespace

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
    const size_t start = page.bytes.append(sizeof length, '\0').size();
    page.bytes = Seal(Archive::Save(entry, std::move(page.bytes)), {.position = page.position + i}, start);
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
    uint32_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size()) return false;
    if (LoadSealed(bytes.substr(0, length), {.position = position}, entry)) {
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
