#include "command.h"
#include "commands/commands.h"

int main(int argc, char** argv) {
  return takens::cli::RunProgram(argc, argv, [](CLI::App& program) {
    takens::cli::AddBacktest(program);
    takens::cli::AddForecast(program);
  });
}
