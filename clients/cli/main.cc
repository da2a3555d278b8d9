#include "command.h"
#include "commands/commands.h"
#include "mqtt/abandoned_dials.h"

int main(int argc, char** argv) {
  const int status = takens::cli::RunProgram(argc, argv, [](CLI::App& program) {
    takens::cli::AddDemo(program);
    takens::cli::AddSend(program);
    takens::cli::AddWatch(program);
    takens::cli::AddStatus(program);
    takens::cli::AddProbe(program);
    takens::cli::AddForget(program);
    takens::cli::AddBackup(program);
    takens::cli::AddForecast(program);
    takens::cli::AddBacktest(program);
    takens::cli::AddAnalyze(program);
    takens::cli::AddBridge(program);
    takens::cli::AddKeygen(program);
  });
  return takens::FinishProcess(status);
}
