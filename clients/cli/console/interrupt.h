#pragma once

namespace takens::cli {

// From now on, Ctrl-C, SIGTERM and a closed terminal only make Interrupted() true. A second one still kills.
void CatchInterrupts();
bool Interrupted();

}  // namespace takens::cli
