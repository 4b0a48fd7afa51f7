#pragma once

// cuSPARSE and cuBLAS as peers. Neither selects, normalises or squashes, so beside those kernels
// only their products are timed: less than any whole implementation that calls them would take.

#include <algorithm>
#include <vector>

#include "cuda/cusparse.hpp"
#include "cuda/gpu.hpp"

namespace bench {

/// Scores go to memory, at most 2^30 of them at a time.
inline Call products(const TopK& task, Gpu& gpu, Arrays& scratch) {
  const std::size_t batch = task.queries.rows;
  const std::size_t part = std::min(task.pool.rows, tc::detail::ceil_div(1 << 30, batch));
  float* scores = scratch.output(batch, part).data;
  return [=, &gpu] {
    for (std::size_t first = 0; first < task.pool.rows; first += part) {
      const Input rows = task.pool.slice(first, std::min(part, task.pool.rows - first));
      gpu.cuda.run(Product{task.queries, rows, {scores, batch, rows.rows}, false, true});
    }
  };
}

/// cuSPARSE takes the queries' terms as dense columns, and its time does not depend on their
/// values.
inline Call products(const ScoreSearch& task, Gpu& gpu, Arrays& scratch) {
  const std::size_t batch = task.queries.rows;
  const Output scores = scratch.output(task.pool.rows, batch);
  const std::vector weights(task.terms.cols * batch, 0.5F);
  const CusparseProduct terms(gpu, scratch, CUSPARSE_SPMM_CSR_ALG2, task.terms,
                              scratch.copy<float>({weights.data(), task.terms.cols, batch}),
                              scores);
  return [=, &gpu] {
    terms();
    gpu.cuda.run(Product{task.pool, task.queries, scores, false, true, true});
  };
}

inline Call products(const Softmax& task, Gpu& gpu, Arrays& scratch) {
  const Output logits = scratch.output(task.input.rows, task.weights.rows);
  return [=, &gpu] {
    gpu.cuda.run(Product{task.input, task.weights, logits, false, true});
    gpu.cuda.run(Product{logits, task.weights, task.input_gradient, false, false, true});
    gpu.cuda.run(Product{logits, task.input, task.weight_gradient, true, false, true});
  };
}

inline Call products(const LstmStep& task, Gpu& gpu, Arrays& scratch) {
  const Output gates = scratch.output(task.cell.rows, 4 * task.cell.cols);
  return [=, &gpu] { multiply_gates(gpu.cuda, task, gates); };
}

inline std::vector<Implementation> gpu_peers() {
  const auto only_products = [](const auto& task, Device& gpu, Arrays& scratch) {
    return products(task, static_cast<Gpu&>(gpu), scratch);
  };
  std::vector peers{implement<TopK>("cublas", Role::products, only_products),
                    implement<ScoreSearch>("cusparse+cublas", Role::products, only_products),
                    implement<Softmax>("cublas", Role::products, only_products),
                    implement<LstmStep>("cublas", Role::products, only_products)};
  for (const auto& [name, algorithm] : {std::pair{"cusparse", CUSPARSE_SPMM_ALG_DEFAULT},
                                        {"cusparse-alg1", CUSPARSE_SPMM_CSR_ALG1},
                                        {"cusparse-alg2", CUSPARSE_SPMM_CSR_ALG2},
                                        {"cusparse-alg3", CUSPARSE_SPMM_CSR_ALG3}}) {
    const auto prepare = [chosen = algorithm](const SparseProduct& task, Device& gpu,
                                              Arrays& scratch) -> Call {
      return CusparseProduct(gpu, scratch, chosen, task.sparse, task.dense, task.result);
    };
    peers.push_back(implement<SparseProduct>(name, Role::peer, prepare));
    peers.push_back(implement<SparseGradient>(name, Role::peer, prepare));
  }
  return peers;
}

}  // namespace bench
