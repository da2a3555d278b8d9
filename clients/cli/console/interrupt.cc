#include "console/interrupt.h"

#include <atomic>
#include <csignal>

namespace takens::cli {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

bool Interrupted() { return interrupted; }

}  // namespace takens::cli
