#pragma once

#include "series/history.h"
#include "series/history_listener.h"

namespace takens {

// Expects the latest value again, and learns nothing.
class Persistence final : public HistoryListener {
 public:
  void Follow(const History& history) { history_ = &history; }

  double Expected() const override { return latest_; }
  void OnAppend() override { latest_ = history_->values().back(); }
  void OnGap(uint64_t /*count*/) override {}
  void OnRevision(double /*value*/) override {}
  void OnResize() override {}
  void OnRestart() override {
    if (history_->table().unbroken > 0) OnAppend();
  }

 private:
  const History* history_ = nullptr;
  double latest_ = 0;
};

}  // namespace takens
