// cuBLAS's stand-in: column-major, with the argument rules of its documentation.

#include <cublas_v2.h>

#include <algorithm>
#include <cstdint>

#include "internal.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming): cuBLAS's own name
  int gpu = emulator::current_gpu;
  cudaStream_t stream = nullptr;
  bool has_workspace = false;
};

namespace {

bool is_on_current_gpu(const void* start, std::size_t bytes) {
  return emulator::gpu_of(start, bytes) == emulator::current_gpu;
}

/// A column-major matrix, as it is stored.
struct Operand {
  const float* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t cols;
  std::ptrdiff_t leading;
  bool transposed;

  bool is_valid() const {
    if (rows < 0 || cols < 0 || leading < std::max<std::ptrdiff_t>(1, rows)) return false;
    const auto elements = static_cast<std::size_t>((cols - 1) * leading + rows);
    return rows == 0 || cols == 0 || is_on_current_gpu(data, elements * sizeof(float));
  }
  float operator()(std::ptrdiff_t i, std::ptrdiff_t j) const {
    return transposed ? data[i * leading + j] : data[j * leading + i];
  }
};

Operand operand(const float* data, cublasOperation_t operation, int rows, int cols, int leading) {
  if (operation == CUBLAS_OP_T) return {data, cols, rows, leading, true};
  return {data, rows, cols, leading, false};
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "an unsupported value" : "the call failed";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (emulator::breaks_own_capture()) return CUBLAS_STATUS_EXECUTION_FAILED;  // it allocates
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  emulator::wait_for_gpu(handle->gpu);
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  *handle = {handle->gpu, stream, false};  // the workspace is reset
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  handle->has_workspace =
      reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0 && is_on_current_gpu(workspace, bytes);
  return handle->has_workspace ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transpose_a,
                           cublasOperation_t transpose_b, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc) {
  const Operand left = operand(a, transpose_a, m, k, lda);
  const Operand right = operand(b, transpose_b, k, n, ldb);
  if (!left.is_valid() || !right.is_valid() || !operand(c, CUBLAS_OP_N, m, n, ldc).is_valid())
    return CUBLAS_STATUS_INVALID_VALUE;
  if (handle->gpu != emulator::current_gpu) return CUBLAS_STATUS_EXECUTION_FAILED;
  // Stricter than cuBLAS, which would put allocations into the graph.
  if (emulator::is_capturing(handle->stream) && !handle->has_workspace)
    return CUBLAS_STATUS_EXECUTION_FAILED;

  const cudaError_t status = emulator::enqueue(handle->stream, [=, scale = *alpha, keep = *beta] {
    for (std::ptrdiff_t j = 0; j < n; ++j) {
      for (std::ptrdiff_t i = 0; i < m; ++i) {
        float sum = 0;
        for (std::ptrdiff_t p = 0; p < k; ++p) sum += left(i, p) * right(p, j);
        float& result = c[j * ldc + i];
        // With beta 0, C is not read.
        result = keep == 0 ? scale * sum : scale * sum + keep * result;
      }
    }
  });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
