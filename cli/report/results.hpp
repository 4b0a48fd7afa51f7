#pragma once

// Reads back what other commands printed with `--format jsonl`.

#include <functional>
#include <string>

#include "../json_rows.hpp"

namespace cli {

/// Calls `take` with the page's section for each line of a file, or of standard input for "-", and
/// with the fields of the line that the page reads. Returns the number of lines. Throws InputError.
std::size_t read_results(
    const std::string& path,
    const std::function<void(const std::string& section, const Json& row)>& take);

}  // namespace cli
