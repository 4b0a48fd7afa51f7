#pragma once

// The processes that mpirun started, or this one alone. MPI is compiled in a file of its own, so
// that it can be left out.

#include <cstdlib>
#include <functional>
#include <iostream>
#include <string_view>

#include "topiccomment/distributed/team.hpp"

namespace cli {

struct Job {
  topiccomment::Team world{};
  topiccomment::Team machine{};
};

/// For work that the ranks will not share. Only rank 1 speaks, so that it is said once.
inline void warn_of_repeated_work(std::string_view reason) {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  if (rank != nullptr && std::string_view(rank) == "1")
    std::cerr << "warning: each rank does the whole job, since " << reason << '\n';
}

/// Returns the exit status that `work` does. Any but 0 ends the other ranks too.
int run_job(const std::function<int(const Job&)>& work);

}  // namespace cli
