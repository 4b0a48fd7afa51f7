#pragma once

#include "machine.hpp"

namespace bench {

/// For any resource but byte products, whose peak only cuBLAS reaches.
Probe gpu_probe(CUstream_st* stream, Resource resource, std::span<std::byte> memory);

}  // namespace bench
