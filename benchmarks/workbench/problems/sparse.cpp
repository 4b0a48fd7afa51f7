// The sparse product and its gradient. As in training, each call gets another batch, so the weights
// of rare words have left the cache before they are read again.

#include <algorithm>
#include <bit>

#include "data/room.hpp"
#include "data/synthetic.hpp"
#include "problem.hpp"
#include "problems/expected.hpp"

namespace bench {
namespace {

template <std::derived_from<SparseProduct> T>
class SparseProblem : public Problem {
 public:
  SparseProblem(Inputs& in, Threads& threads) : threads_(threads) {
    Sizes& n = in.sizes;
    if (in.sparse.contains("--sparse")) {
      n.batches = std::min(n.batches, in.sparse.at("--sparse").rows() / n.batch);
      n.tokens = 0;
    }
    require_room(12 * times(n.words + n.batch, n.dim) +
                 times(n.batches, n.batch, 40 * n.tokens + 16));
    const tc::Random random(in.seed);
    const SparseRows all = in.take_sparse("--sparse", n.batches * n.batch, [&] {
      return zipf_counts(threads, {n.batches * n.batch, n.words}, n.tokens, random.at(0),
                         n.edge_cases);
    });
    require<tc::InputError>(all.entries() > 0, "the sparse matrix has no entries");
    for (std::size_t b = 0; b < n.batches; ++b)
      batches_.emplace_back(all.slice(b * n.batch, n.batch));
    const tc::Shape shape{factor(0).cols, n.dim};
    dense_ = in.take_dense("--dense", shape.rows,
                           [&] { return gaussian(threads, shape, random.at(1)); });
  }

  std::vector<AnyTask> place(Arrays& arrays) const override {
    std::size_t most_rows = 0;
    for (std::size_t b = 0; b < batches_.size(); ++b)
      most_rows = std::max(most_rows, factor(b).rows());
    const Input dense = arrays.copy(dense_.view());
    const Output result = arrays.output(most_rows, dense.cols);
    std::vector<AnyTask> tasks;
    for (std::size_t b = 0; b < batches_.size(); ++b) {
      const tc::SparseBatchView<float> batch = batches_[b].place(arrays);
      const Sparse sparse{is_forward ? batch.by_document : batch.by_word, factor(b).rows(),
                          dense.rows, factor(b).entries()};
      tasks.emplace_back(T{SparseProduct{sparse, dense, result.slice(0, sparse.rows), batch}});
    }
    return tasks;
  }

  void check(std::size_t turn, const AnyTask& task, const Arrays& arrays) const override {
    const tc::Matrix<float> found = arrays.fetch(std::get<T>(task).result);
    const SparseRows& sparse = factor(turn);
    threads_.for_tiles(sparse.rows(), 8, [&](Tile tile) {
      std::vector<Expected> sums;
      for (std::size_t r = tile.begin; r < tile.end; ++r) {
        sums.assign(dense_.cols(), {});
        for (std::size_t i = sparse.offsets[r]; i < sparse.offsets[r + 1]; ++i) {
          const float* row = &dense_(sparse.indices[i], 0);
          for (std::size_t c = 0; c < sums.size(); ++c)
            sums[c].add(double{sparse.values[i]} * row[c]);
        }
        check_row("result", r, &found(r, 0), sums);
      }
    });
  }

  /// A dense row is read once a call. If it was last read g calls ago, its working set is all that
  /// g calls touch. Gaps are rounded down to a power of two.
  Cost cost(Codes /*codes*/) const override {
    const std::size_t calls = batches_.size();
    const double share = 1 / static_cast<double>(calls);
    const double row_bytes = times(dense_.cols(), sizeof(float));
    Cost cost{std::vector<Traffic>(std::bit_width(calls)), {}, 0};
    for (std::size_t b = 0; b < calls; ++b) {
      cost.writes.bytes += share * row_bytes * times(factor(b).rows());
      cost.products += share * times(factor(b).entries(), dense_.cols());
      cost.reads.back().bytes += share * factor(b).bytes();
    }
    // The first round finds the working sets, and the second the gaps.
    std::vector<std::size_t> last_call(dense_.rows());
    double touched = cost.writes.bytes;
    for (std::size_t call = 1; call <= 2 * calls; ++call) {
      const SparseRows& sparse = factor((call - 1) % calls);
      for (const std::uint32_t row : sparse.indices) {
        const std::size_t last = std::exchange(last_call[row], call);
        if (last == 0) touched += row_bytes;
        if (call > calls && last != call)
          cost.reads[std::bit_width(call - last) - 1].bytes += share * row_bytes;
      }
      touched += sparse.bytes();
      if (call <= calls && std::has_single_bit(call))
        cost.reads[std::bit_width(call) - 1].working_set = touched;
    }
    cost.writes.working_set = cost.reads[0].working_set;
    return cost;
  }

 private:
  static constexpr bool is_forward = std::same_as<T, SparseProduct>;

  const SparseRows& factor(std::size_t b) const {
    return is_forward ? batches_[b].by_document : batches_[b].by_word;
  }

  Threads& threads_;
  std::vector<Batch> batches_;
  tc::Matrix<float> dense_;
};

template <std::derived_from<SparseProduct> T>
Kernel sparse_kernel(const char* name, const char* help, const FileFlag& dense) {
  return {name,
          help,
          kernel_id<T>,
          {{"--batch", &Sizes::batch, "Documents in a batch: the sparse matrix's rows", "--rows"},
           {"--words", &Sizes::words, "Words in the vocabulary: its columns", "--cols"},
           {"--dim", &Sizes::dim, "Columns of the dense matrix"},
           {"--tokens", &Sizes::tokens, "Mean length of a document; a comment has about 20"},
           {"--batches", &Sizes::batches, "Different batches that the calls take in turn"}},
          {{"--sparse", FileFlag::sparse, &Sizes::batch, &Sizes::words,
            "Documents x words; one batch, unless --batch cuts it up"},
           dense},
          {.batch = 64, .dim = 512, .words = 30'000, .tokens = 300, .batches = 64},
          {{.batch = 1, .dim = 1, .words = 1, .tokens = 1, .batches = 1},
           {.batch = 2, .dim = 3, .words = 7, .tokens = 2, .batches = 1, .edge_cases = true},
           {.batch = 13, .dim = 17, .words = 101, .tokens = 9, .batches = 1, .edge_cases = true},
           {.batch = 3, .dim = 1031, .words = 5, .tokens = 4, .batches = 1},
           {.batch = 5, .dim = 132, .words = 1201, .tokens = 200, .batches = 1, .edge_cases = true},
           {.batch = 67, .dim = 31, .words = 37, .tokens = 40, .batches = 1},
           {.batch = 8, .dim = 256, .words = 64, .tokens = 20, .batches = 2}},
          make_problem<SparseProblem<T>>};
}

}  // namespace

Kernel sparse_product_kernel() {
  return sparse_kernel<SparseProduct>(
      "sparse-product", "A batch of bags of words times a dense matrix",
      {"--dense", FileFlag::dense, &Sizes::words, &Sizes::dim, "The weights, words x dim"});
}

Kernel sparse_gradient_kernel() {
  return sparse_kernel<SparseGradient>("sparse-gradient",
                                       "That product's gradient, for the words in the batch",
                                       {"--dense", FileFlag::dense, &Sizes::batch, &Sizes::dim,
                                        "The gradient from above, batch x dim"});
}

}  // namespace bench
