#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>
#include <streambuf>
#include <string_view>
#include <thread>
#include <variant>

#include "devices.hpp"
#include "job.hpp"
#include "messages.hpp"
#include "terminal.hpp"

namespace {

namespace tc = topiccomment;

enum Status { success = 0, bad_input = 1, wrong_call = 2, interrupted = 130 };

/// Drops what a stream is given while it lives.
class Muted : std::streambuf {
 public:
  Muted(std::ostream& stream, bool muted) : stream_(stream), usual_(stream.rdbuf()) {
    if (muted) stream.rdbuf(this);
  }
  ~Muted() override { stream_.rdbuf(usual_); }

 private:
  int overflow(int /*character*/) override { return 0; }

  std::ostream& stream_;
  std::streambuf* usual_;
};

/// Most causes reach every rank. Then rank 0 names the cause and ends the job while the rest wait.
void wait_for_leader(const tc::Team& team) {
  if (!team.leads()) std::this_thread::sleep_for(std::chrono::seconds(3));
}

int fail(const tc::Team& team, Status status, const std::string& cause) {
  std::cout.flush();
  wait_for_leader(team);
  const std::string rank = team.leads() ? "" : cli::join("rank ", team.rank(), ": ");
  std::cerr << "error: " + rank + cli::printable(cause) + '\n';
  return status;
}

bool writes_files(const cli::Arguments& arguments) {
  using cli::Command;
  const Command command = arguments.command;
  return !arguments.output.empty() || command == Command::add || command == Command::remove ||
         command == Command::compact || command == Command::reindex;
}

/// Otherwise the next file to be opened takes a closed stream's number, and gets what is printed.
/// Each is opened the wrong way round, so that using it still fails.
bool fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const int mode = stream == STDIN_FILENO ? O_WRONLY : O_RDONLY;
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", mode) != stream) return false;
  }
  return true;
}

int run(int argc, const char* const* argv, const cli::Job& job) {
  const Muted results(std::cout, !job.world.leads());
  const Muted notes(std::cerr, !job.world.leads());
  const auto parsed = cli::parse_arguments(argc, argv, job);
  if (const int* status = std::get_if<int>(&parsed)) {
    if (*status != success) wait_for_leader(job.world);
    return *status;
  }
  const auto& arguments = std::get<cli::Arguments>(parsed);
  // A last note to a reader that has gone must not turn a finished write into a failure.
  if (writes_files(arguments)) std::signal(SIGPIPE, SIG_IGN);
  const bool on_gpu = arguments.compute.device == tc::DeviceKind::cuda;
  (on_gpu ? cli::run_on_cuda : cli::run_on_cpu)(arguments);
  cli::require<tc::FileError>(std::cout.flush().good(), "cannot write to standard output");
  return success;
}

bool is_shared_by_ranks(std::string_view command) {
  return command == "train" || command == "index" || command == "comment" || command == "search";
}

}  // namespace

int main(int argc, char** argv) {
  if (!fill_closed_streams()) return bad_input;
  std::ios::sync_with_stdio(false);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which cleans up
  const auto work = [&](const cli::Job& job) {
    try {
      return run(argc, argv, job);
    } catch (const tc::ArgumentError& error) {
      return fail(job.world, wrong_call, cli::with_flags(error.diagnostic()));
    } catch (const tc::Cancelled& stop) {
      return fail(job.world, interrupted, stop.what());
    } catch (const tc::Error& error) {
      return fail(job.world, bad_input, cli::with_flags(error.diagnostic()));
    } catch (const std::bad_alloc&) {
      return fail(job.world, bad_input, "out of memory");
    } catch (const std::exception& error) {
      return fail(job.world, bad_input, error.what());
    }
  };
  if (argc > 1 && is_shared_by_ranks(argv[1])) return cli::run_job(work);
  // A rank can start MPI only once, so the other commands leave that to one that needs it.
  cli::warn_of_repeated_work("ranks share only train, index, comment and search");
  return work({});
}
