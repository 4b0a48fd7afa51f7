#pragma once

// What the workbench finds, and the forms in which it is shown and kept.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Of one call. A product counts as two operations.
struct Measurement {
  double seconds;  ///< The median of the repetitions.
  double spread;   ///< Their range, over the median.
  double bytes;
  double operations;
  std::string arithmetic;  ///< "float" or "int8".
  double floor_seconds;
  std::string bound;             ///< What sets the floor: "read", "write" or "arithmetic".
  double peak_operations;        ///< A second, with this arithmetic and instruction set.
  double memory_bytes_a_second;  ///< For reading what fits in no cache.
  std::string peer{};            ///< The quickest, or empty.
  double ratio = 0;              ///< Its time over this one's.

  double share() const { return floor_seconds / seconds; }
};

/// One implementation on one problem.
struct Result {
  std::string kernel, shape, device, hardware;
  std::size_t threads;
  std::string rung, role;
  std::string status;  ///< "right", "wrong", "declined", or "unchecked" if it has no result.
  std::string message{};
  std::optional<Measurement> measured{};
};

using Results = std::vector<Result>;

/// One rate of a machine's roof.
struct Rate {
  std::string resource;      ///< "read", "write", "float products" or "byte products".
  std::string instructions;  ///< Empty on a GPU.
  std::size_t working_set;   ///< In bytes; 0 for products.
  double per_second;         ///< Bytes or products.
};

struct Rates {
  std::string device, hardware;
  std::size_t threads;
  std::vector<Rate> rates{};
};

/// One implementation and problem in two runs. A time is 0 where that run has none.
struct Change {
  std::string kernel, shape, device, rung;
  double before = 0, after = 0;
  bool within_spread = false;
  std::string note{};
};

/// Throws InputError if the runs have no timing in common.
std::vector<Change> compare_runs(const Results& before, const Results& after);

std::string as_table(const Results& results);
std::string as_table(const Rates& roof);
std::string as_table(const std::vector<Change>& changes);

/// A line for each, or else one array.
std::string as_json(const Results& results, bool lines);
std::string as_json(const Rates& roof, bool lines);
std::string as_json(const std::vector<Change>& changes, bool lines);
/// Reads either form. Throws FileError or InputError.
Results load_results(const std::string& path);

/// The roofline plot. Throws InputError if nothing was timed.
std::string as_svg(const Results& results);

/// As in "1.23 GB".
std::string with_prefix(double value, const std::string& unit);
/// With U+FFFD for what is not UTF-8, as a path may be.
std::string valid_text(const std::string& text);

}  // namespace bench
