#pragma once

// From a user's flags and files to a problem's inputs, and back to words.

#include <map>
#include <string>

#include "problem.hpp"

namespace bench {

struct Request {
  Inputs given;
  std::map<std::string, std::string> paths;  ///< By flag. An empty one is not given.
};

/// Reads the files, and takes each size from its flag, from a file or else from `usual`. Throws
/// InputError where they disagree.
Inputs gather_inputs(const Kernel& kernel, const Request& request, const Sizes& usual);

/// The flags that ask for this problem, as in "--rows 1000 --dim 8".
std::string describe(const Kernel& kernel, const Request& request, const Sizes& sizes);

}  // namespace bench
