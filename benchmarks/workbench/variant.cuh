#pragma once

// All that a CUDA variant includes. With `launch` in place of <<<...>>>, the same file compiles for
// a GPU and for the emulator.

#include "../../kernels/launch.cuh"
#include "variant.hpp"

#ifndef __CUDACC__
#include "emulator/intrinsics.cuh"
#endif

namespace bench {

using tc::detail::ceil_div;
using tc::detail::cuda::launch;
using tc::detail::cuda::shared;

}  // namespace bench
