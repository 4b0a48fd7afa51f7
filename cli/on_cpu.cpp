#include "commands.hpp"
#include "devices.hpp"
#include "file_commands.hpp"

void cli::run_on_cpu(const Arguments& arguments) {
  if (run_file_command(arguments)) return;
  Commands(tc::Cpu<float>(arguments.compute.threads), arguments).run();
}
