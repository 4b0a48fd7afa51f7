#pragma once

#include <cusparse.h>

#include <cstdint>
#include <memory>

#include "implementation.hpp"

namespace bench {

/// result = sparse . dense by cuSPARSE. Its set-up and preprocessing happen here, untimed.
class CusparseProduct {
 public:
  /// Throws Declined, since not every algorithm takes every layout.
  CusparseProduct(Device& gpu, Arrays& scratch, cusparseSpMMAlg_t algorithm, const Sparse& sparse,
                  Input dense, Output result)
      : algorithm_(algorithm), dense_(describe(dense)), result_(describe(result)) {
    cusparseHandle_t handle = nullptr;
    check(cusparseCreate(&handle));
    handle_.reset(handle, cusparseDestroy);
    check(cusparseSetStream(handle, gpu.stream()));

    cusparseConstSpMatDescr_t described = nullptr;
    check(cusparseCreateConstCsr(&described, wide(sparse.rows), wide(sparse.cols),
                                 wide(sparse.entries), sparse.offsets, sparse.indices,
                                 sparse.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    sparse_.reset(described, cusparseDestroySpMat);

    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    workspace_ = scratch.output<std::byte>(1, bytes).data;
    call(cusparseSpMM_preprocess, workspace_);
  }

  void operator()() const { call(cusparseSpMM, workspace_); }

 private:
  static std::int64_t wide(std::size_t size) { return static_cast<std::int64_t>(size); }

  static void check(cusparseStatus_t status) {
    require<Declined>(status == CUSPARSE_STATUS_SUCCESS,
                      "cuSPARSE: ", cusparseGetErrorString(status));
  }

  static std::shared_ptr<cusparseDnMatDescr> describe(Input matrix) {
    cusparseDnMatDescr_t described = nullptr;
    check(cusparseCreateDnMat(&described, wide(matrix.rows), wide(matrix.cols), wide(matrix.cols),
                              const_cast<float*>(matrix.data), CUDA_R_32F, CUSPARSE_ORDER_ROW));
    return {described, cusparseDestroyDnMat};
  }

  /// The three calls differ only in their last argument.
  template <tc::Plain Function, tc::Plain Last>
  void call(Function function, Last last) const {
    const float one = 1;
    const float zero = 0;
    check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                   CUSPARSE_OPERATION_NON_TRANSPOSE, &one, sparse_.get(), dense_.get(), &zero,
                   result_.get(), CUDA_R_32F, algorithm_, last));
  }

  cusparseSpMMAlg_t algorithm_;
  std::shared_ptr<cusparseContext> handle_;
  std::shared_ptr<const cusparseSpMatDescr> sparse_;
  std::shared_ptr<cusparseDnMatDescr> dense_;
  std::shared_ptr<cusparseDnMatDescr> result_;
  void* workspace_ = nullptr;
};

}  // namespace bench
