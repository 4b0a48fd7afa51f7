#pragma once

#include <optional>
#include <string>
#include <vector>

#include "request.hpp"
#include "timer.hpp"

namespace bench {

/// What the command line asks for.
struct Options {
  std::string command;          ///< "time", "check", "roof", "compare" or "plot".
  std::vector<Kernel> kernels;  ///< One to time, or those to check.
  Request request;
  std::string device;  ///< Empty for the command's default.
  std::size_t threads;
  std::vector<std::string> rungs;
  bool no_peers = false;
  Timing timing;
  std::string format = "table";
  std::string save, plot;
  std::vector<std::string> runs;  ///< Saved ones, to compare or to plot.
};

/// Returns nothing after printing help. Throws ArgumentError for a wrong call.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace bench
