#include "mqtt/abandoned_dials.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace takens {
namespace {

std::atomic<bool> dial_abandoned = false;

}  // namespace

void NoteAbandonedDial() { dial_abandoned = true; }

int FinishProcess(int status) {
  if (!dial_abandoned) return status;
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace takens
