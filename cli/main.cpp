#include <csignal>
#include <exception>
#include <iostream>
#include <new>
#include <variant>

#include "devices.hpp"
#include "terminal.hpp"

namespace {

namespace tc = topiccomment;

enum Status { success = 0, bad_input = 1, wrong_call = 2, interrupted = 130 };

int fail(Status status, const char* cause) {
  std::cout.flush();
  std::cerr << "error: " << cli::printable(cause) << '\n';
  return status;
}

int run(int argc, const char* const* argv) {
  const auto parsed = cli::parse_arguments(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& arguments = std::get<cli::Arguments>(parsed);
  (arguments.device == "cuda" ? cli::run_on_cuda : cli::run_on_cpu)(arguments);
  return std::cout.flush() ? success : fail(bad_input, "cannot write to standard output");
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which cleans up
  try {
    return run(argc, argv);
  } catch (const tc::ArgumentError& error) {
    return fail(wrong_call, error.what());
  } catch (const tc::Cancelled& stop) {
    return fail(interrupted, stop.what());
  } catch (const std::bad_alloc&) {
    return fail(bad_input, "out of memory");
  } catch (const std::exception& error) {
    return fail(bad_input, error.what());
  }
}
