#pragma once

// Whether the build has code for a card, and what to do if it has not.

#include "../launch.cuh"
#include "topiccomment/cuda/tuning.hpp"

namespace topiccomment::detail::cuda {

/// It is compiled for the same architectures as every other kernel.
template <int = 0>
__global__ void empty_kernel() {}

/// Compute capabilities, times ten: 86 for sm_86.
class Architecture {
 public:
  /// `gpu` is the current one.
  explicit Architecture(int gpu) {
    int major = 0;
    int minor = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu), "ask the GPU");
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu), "ask the GPU");
    card_ = 10 * major + minor;

    cudaFuncAttributes kernel{};
    const cudaError_t status =
        cudaFuncGetAttributes(&kernel, reinterpret_cast<const void*>(empty_kernel<>));
    // The last means that a newer card would need the PTX, and the driver is too old to compile it.
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion) {
      cudaGetLastError();
      return;
    }
    check(status, "load the kernels");
    code_ = kernel.ptxVersion;
  }

  bool supports(const CudaTuning& tuning) const { return code_ >= least_for(tuning); }

  void require_support(const CudaTuning& tuning) const {
    if (supports(tuning)) return;
    const int least = least_for(tuning);
    require<DeviceError>(card_ >= least, "this GPU is sm_", card_, ", and ",
                         least == oldest ? "the kernels need" : "the mma rung needs", " sm_", least,
                         " or later");
    throw DeviceError(join("this build has no code for this GPU, which is sm_", card_,
                           "; build it again with -DCMAKE_CUDA_ARCHITECTURES=", card_));
  }

 private:
  static constexpr int oldest = 75;

  static int least_for(const CudaTuning& tuning) {
    return tuning.search == SearchRung::mma ? 80 : oldest;
  }

  int card_ = 0;
  int code_ = 0;  ///< What the code that runs on the card was compiled for, or 0 if there is none.
};

}  // namespace topiccomment::detail::cuda
