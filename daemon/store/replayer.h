#pragma once

#include <functional>

#include "engine/engine.h"
#include "engine/input_buffer.h"
#include "store/ledger.h"
#include "store/name_map.h"

namespace takens {

// Takes the journal to the engine and the ledger one stream at a time, which keeps each in the cache. A short
// journal is replayed exactly. Of a long one, each stream learns its inputs as it would a batch.
class Replayer {
 public:
  // `proceed` is called after each stream.
  Replayer(Engine& engine, Ledger& ledger, const std::function<bool()>& proceed)
      : engine_(engine), ledger_(ledger), proceed_(proceed) {}

  void Add(Input input);
  // Passes on what has gathered: if there is much of it, or if it is the `last`. Returns as `proceed` does.
  bool Pass(bool last);

 private:
  Engine& engine_;
  Ledger& ledger_;
  const std::function<bool()>& proceed_;
  NameMap<InputBuffer> gathered_;
  size_t gathered_bytes_ = 0;
  uint64_t inputs_ = 0;  // Ever.
};

}  // namespace takens
