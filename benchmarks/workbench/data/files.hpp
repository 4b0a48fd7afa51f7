#pragma once

// Matrices from .npy and Matrix Market files, told apart by their first bytes. Either kind of file
// gives either kind of matrix. Both throw FileError or InputError.

#include <string>

#include "data/sparse_rows.hpp"

namespace bench {

tc::Matrix<float> read_dense(const std::string& path);
SparseRows read_sparse(const std::string& path);

}  // namespace bench
