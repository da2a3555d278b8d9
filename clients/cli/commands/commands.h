#pragma once

#include "command.h"

namespace takens::cli {

// Each adds one command, from the file of that name.
void AddAnalyze(CLI::App& program);
void AddBacktest(CLI::App& program);
void AddBackup(CLI::App& program);
void AddBridge(CLI::App& program);
void AddDemo(CLI::App& program);
void AddForecast(CLI::App& program);
void AddForget(CLI::App& program);
void AddKeygen(CLI::App& program);
void AddProbe(CLI::App& program);
void AddSend(CLI::App& program);
void AddStatus(CLI::App& program);
void AddWatch(CLI::App& program);

}  // namespace takens::cli
