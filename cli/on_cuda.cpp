#include "commands.hpp"
#include "devices.hpp"
#include "topiccomment/cuda/cuda.hpp"

void cli::run_on_cuda(const Arguments& arguments) {
  tc::Cuda::choose_gpu(arguments.rank_on_machine);
  Commands(tc::Cuda(arguments.compute.threads), arguments).run();
}
