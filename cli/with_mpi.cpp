#include <cstdlib>

#include "job.hpp"
#include "topiccomment/mpi/session.hpp"

int cli::run_job(const std::function<int(const Job&)>& work) {
  // Without a launcher, starting MPI would only cost time.
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) return work({});
  const topiccomment::mpi::Session session;
  const int status = work({session.world(), session.machine()});
  if (status != 0 && !session.world().alone()) session.abort(status);
  return status;
}
