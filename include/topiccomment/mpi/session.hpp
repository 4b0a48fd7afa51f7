#pragma once

// Teams of MPI ranks. Link the target topiccomment::mpi.

#include <mpi.h>

#include <cstddef>
#include <memory>

#include "topiccomment/distributed/team.hpp"
#include "topiccomment/mpi/transport.hpp"

namespace topiccomment::mpi {

/// For a program that starts MPI itself. Every rank of the communicator must call it.
inline Team team_of(MPI_Comm ranks) { return Team(std::make_shared<detail::MpiTransport>(ranks)); }

/// Starts MPI, and ends it when it goes. A process may make one, and only its thread may use the
/// team.
///
/// A rank that fails leaves the others waiting for it. So make the session outside the `try` block,
/// and call `abort` from the handler.
class Session {
 public:
  Session() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    world_ = team_of(MPI_COMM_WORLD);
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    machine_ = team_of(neighbours);
    MPI_Comm_free(&neighbours);
  }
  ~Session() { MPI_Finalize(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// All the job's ranks.
  const Team& world() const { return world_; }
  /// Those on this machine, for sharing out its cores and GPUs.
  const Team& machine() const { return machine_; }

  /// Ends every rank, with this exit status.
  void abort(int status) const { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  Team world_;
  Team machine_;
};

}  // namespace topiccomment::mpi
