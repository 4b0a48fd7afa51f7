#include "job.hpp"

int cli::run_job(const std::function<int(const Job&)>& work) {
  warn_of_repeated_work("this program was built without MPI; build the `mpi` preset");
  return work({});
}
