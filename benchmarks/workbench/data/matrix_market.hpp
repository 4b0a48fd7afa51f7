#pragma once

#include <string>
#include <string_view>

#include "data/sparse_rows.hpp"

namespace bench {

/// Reads the text of a Matrix Market file: coordinate or array; real, integer or pattern; general,
/// symmetric or skew-symmetric. Repeated entries are summed and zeros are dropped. Throws
/// InputError, naming `source` and the line.
SparseRows read_matrix_market(std::string_view text, const std::string& source);

}  // namespace bench
