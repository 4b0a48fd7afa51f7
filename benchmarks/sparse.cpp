// The sparse first layer at the paper's size, beside Eigen. Eigen gets the same threads, the same
// tiles and the same ready-made transposed batch, so that only the inner loop differs.

#include <Eigen/SparseCore>
#include <deque>
#include <numeric>

#include "bags.hpp"
#include "support.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/numbers.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace {

using Cpu = tc::Cpu<float>;
using Batch = tc::SparseBatchView<float>;
using View = tc::MatrixView<float>;
using Kernel = std::function<void(const Batch&, View dense, View result)>;
using tc::detail::cpu::as_matrix;
using tc::detail::cpu::signed_size;

void eigen_product(const Cpu& device, tc::CsrView<float> csr, View dense, View result,
                   std::size_t tile_rows) {
  const Eigen::Map<const Eigen::SparseMatrix<float, Eigen::RowMajor>> sparse(
      signed_size(result.rows), signed_size(dense.rows), csr.offsets[result.rows],
      reinterpret_cast<const int*>(csr.offsets), reinterpret_cast<const int*>(csr.indices),
      csr.values);
  device.host_threads().for_tiles(result.rows, tile_rows, [&](tc::detail::Tile tile) {
    as_matrix(result.slice(tile.begin, tile.size())).noalias() =
        sparse.middleRows(signed_size(tile.begin), signed_size(tile.size())) * as_matrix(dense);
  });
}

void compare(const Paths& paths) {
  const Cpu device(benchmark_threads);
  const tc::SparseMatrix<float> corpus = load_bags(paths[0]);
  std::deque<tc::SparseBatch<Cpu>> batches;  // the first rows, as the peers take them
  for (std::size_t first = 0; first + paper_batch <= corpus.rows() && batches.size() < 64;
       first += paper_batch) {
    std::vector<std::size_t> rows(paper_batch);
    std::iota(rows.begin(), rows.end(), first);
    batches.emplace_back(device, corpus, paper_batch).load(rows);
  }
  tc::detail::require(!batches.empty(), "the corpus is smaller than a batch");
  tc::Parameters<Cpu> arrays(device);
  const auto array = [&](const char* name, std::size_t rows) {
    return arrays.add(name, {rows, paper_hidden}, {.spread = 1}, tc::Learning::none).value();
  };

  const auto add_pair = [&](const std::string& name, View dense, View result, const Kernel& ours,
                            const Kernel& eigen) {
    ours(batches[0].view(), dense, result);
    const auto answer = tc::detail::numbers(device, result);
    eigen(batches[0].view(), dense, result);
    tc::detail::require(
        tc::detail::relative_error(answer, tc::detail::numbers(device, result)) < 1e-5, name,
        " is wrong");
    for (const auto& side : {std::pair{"/ours", ours}, std::pair{"/eigen", eigen}}) {
      add(name + side.first, [=, &batches](benchmark::State& state) {
        std::size_t turn = 0;
        for ([[maybe_unused]] auto _ : state)
          side.second(batches[turn++ % batches.size()].view(), dense, result);
      });
    }
  };
  add_pair(
      "forward", array("weight", paper_words), array("output", paper_batch),
      [&](const Batch& b, View weight, View out) {
        device.run(tc::detail::SparseProduct<float>{b, weight, out});
      },
      [&](const Batch& b, View weight, View out) {
        eigen_product(device, b.by_document, weight, out, 2);
      });
  add_pair(
      "gradient", array("upstream", paper_batch), array("gradient", paper_words),
      [&](const Batch& b, View upstream, View out) {
        device.run(tc::detail::SparseWeightGradient<float>{b, upstream, out});
      },
      [&](const Batch& b, View upstream, View out) {
        eigen_product(device, b.by_word, upstream, out.slice(0, *b.touched.count), 64);
      });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, {"BAGS.safetensors"}, compare); }
