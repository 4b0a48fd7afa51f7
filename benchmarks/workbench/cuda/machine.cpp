#include <cublas_v2.h>
#include <cuda_runtime.h>

#include "cuda/gpu.hpp"
#include "cuda/peers.hpp"
#include "cuda/probes.hpp"

namespace bench {
namespace {

std::string card_name() {
  int number = 0;
  cudaDeviceProp card{};
  const bool known = cudaGetDevice(&number) == cudaSuccess &&
                     cudaGetDeviceProperties(&card, number) == cudaSuccess;
  return known ? card.name : "a GPU";
}

/// A large product of bytes by cuBLAS, in the layout that tensor cores want.
Probe tensor_probe(Device& gpu, std::span<std::byte> memory) {
  constexpr int side = 8192;
  constexpr std::size_t area = std::size_t{side} * side;
  const auto check = [](cublasStatus_t status) {
    require<tc::DeviceError>(status == CUBLAS_STATUS_SUCCESS,
                             "cuBLAS could not multiply bytes: ", cublasGetStatusString(status));
  };
  cublasHandle_t created = nullptr;
  check(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check(cublasSetStream(created, gpu.stream()));
  const auto call = [=] {
    const int one = 1;
    const int zero = 0;
    check(cublasGemmEx(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, side, side, side, &one, &memory[0],
                       CUDA_R_8I, side, &memory[area], CUDA_R_8I, side, &zero, &memory[2 * area],
                       CUDA_R_32I, side, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  };
  return {call, double{area * side}};
}

}  // namespace

const std::string_view gpu_name = "cuda";

Machine open_gpu(std::size_t threads) {
  Machine machine = gpu_machine<Gpu>(threads);
  machine.hardware = card_name();
  std::ranges::copy(gpu_peers(), std::back_inserter(machine.implementations));
  machine.probes = [gpu = machine.device](Resource resource, std::span<std::byte> memory,
                                          const std::string& /*instructions*/) {
    return std::vector{resource == Resource::byte_products
                           ? tensor_probe(*gpu, memory)
                           : gpu_probe(gpu->stream(), resource, memory)};
  };
  return machine;
}

}  // namespace bench
