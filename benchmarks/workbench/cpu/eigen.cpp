// Each kernel as a careful user of Eigen would write it: on the same threads as ours, in tiles that
// stay in the cache, with whatever can be built beforehand left untimed.
//
// Eigen picks its instructions as it is compiled. So where the processor has AVX-512 this file is
// compiled once more without it, and `avx2` meets a peer of its own width.

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <vector>

#include "implementation.hpp"
#include "topiccomment/core/top_k.hpp"

namespace bench {
namespace {

#if defined(EIGEN_VECTORIZE_AVX512)
constexpr const char* eigen_set = "avx512";
#elif defined(EIGEN_VECTORIZE_AVX2)
constexpr const char* eigen_set = "avx2";
#elif defined(EIGEN_VECTORIZE_NEON)
constexpr const char* eigen_set = "neon";
#else
constexpr const char* eigen_set = "portable";
#endif

using Eigen::Index;
using Dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
using SparseRows = Eigen::Map<const Eigen::SparseMatrix<float, Eigen::RowMajor>>;

Index index(std::size_t size) { return static_cast<Index>(size); }
Eigen::Map<const Dense> map(Input view) { return {view.data, index(view.rows), index(view.cols)}; }
Eigen::Map<Dense> map(Output view) { return {view.data, index(view.rows), index(view.cols)}; }
SparseRows map(const Sparse& sparse) {
  return {index(sparse.rows),
          index(sparse.cols),
          index(sparse.entries),
          reinterpret_cast<const int*>(sparse.offsets),
          reinterpret_cast<const int*>(sparse.indices),
          sparse.values};
}
template <tc::Plain T>
auto rows(tc::MatrixView<T> view, Tile tile) {
  return map(view.slice(tile.begin, tile.size()));
}

Call prepare(const SparseProduct& task, Threads& threads, Arrays& /*scratch*/) {
  const std::size_t tile_rows = std::clamp<std::size_t>(task.result.rows / 32, 1, 64);
  return [=, &threads] {
    threads.for_tiles(task.result.rows, tile_rows, [&](Tile tile) {
      rows(task.result, tile).noalias() =
          map(task.sparse).middleRows(index(tile.begin), index(tile.size())) * map(task.dense);
    });
  };
}

constexpr std::size_t cached_rows = 384;

/// Below 16 queries, a product for each is quicker than packing the rows for one product.
void score_vectors(Input queries, Input pool, Output scores) {
  for (std::size_t first = 0; first < pool.rows; first += cached_rows) {
    const auto part = map(pool.slice(first, std::min(cached_rows, pool.rows - first)));
    auto all = map(scores);
    auto block = all.middleCols(index(first), part.rows());
    if (queries.rows >= 16) {
      block.noalias() = map(queries) * part.transpose();
    } else {
      for (Index q = 0; q < block.rows(); ++q)
        block.row(q).noalias() = map(queries).row(q) * part.transpose();
    }
  }
}

/// `add_more(tile, scores)` adds what else counts to the products of a tile, batch x rows.
template <std::invocable<Tile, Output> AddMore>
Call search(const TopK& task, Threads& threads, Arrays& scratch, std::size_t tile_rows,
            AddMore add_more) {
  const std::size_t batch = task.queries.rows;
  const Output room =
      scratch.output(threads.threads(), batch * std::min(tile_rows, task.pool.rows));
  return [=, &threads] {
    std::vector best(threads.threads() * batch, tc::detail::TopK(task.hits.cols));
    threads.for_tiles(task.pool.rows, tile_rows, [&](Tile tile) {
      const Output scores{room.row(tile.worker), batch, tile.size()};
      score_vectors(task.queries, task.pool.slice(tile.begin, tile.size()), scores);
      add_more(tile, scores);
      for (std::size_t q = 0; q < batch; ++q) {
        tc::detail::TopK& found = best[tile.worker * batch + q];
        if (map(scores).row(index(q)).maxCoeff() < found.threshold()) continue;
        for (std::size_t r = 0; r < tile.size(); ++r) found.offer({tile.begin + r, scores(q, r)});
      }
    });
    for (std::size_t q = 0; q < batch; ++q) {
      std::vector<tc::Hit> hits;
      for (std::size_t i = q; i < best.size(); i += batch)
        std::ranges::copy(best[i].unsorted(), std::back_inserter(hits));
      tc::detail::keep_best(hits, task.hits.cols);
      std::ranges::copy(hits, task.hits.row(q));
    }
  };
}

Call prepare(const TopK& task, Threads& threads, Arrays& scratch) {
  return search(task, threads, scratch, cached_rows, [](Tile /*tile*/, Output /*scores*/) {});
}

/// Stored by column, a tile's terms are an inverted index.
Call prepare(const ScoreSearch& task, Threads& threads, Arrays& scratch) {
  constexpr std::size_t tile_rows = 16'384;
  std::vector<Eigen::SparseMatrix<float, Eigen::ColMajor>> postings;
  for (std::size_t first = 0; first < task.pool.rows; first += tile_rows) {
    const std::size_t count = std::min(tile_rows, task.pool.rows - first);
    postings.emplace_back(map(task.terms).middleRows(index(first), index(count)));
  }
  return search(task, threads, scratch, tile_rows, [=](Tile tile, Output scores) {
    const SparseRows queries = map(task.query_terms);
    for (std::size_t q = 0; q < scores.rows; ++q) {
      Eigen::Map<Eigen::VectorXf> sums(scores.row(q), index(scores.cols));
      sums += Eigen::Map<const Eigen::VectorXf>(task.bias + tile.begin, sums.size());
      for (SparseRows::InnerIterator term(queries, index(q)); term; ++term)
        sums += term.value() * postings[tile.index].col(term.index());
    }
  });
}

Call prepare(const Softmax& task, Threads& threads, Arrays& scratch) {
  constexpr std::size_t tile_words = 384;
  const std::size_t words = task.weights.rows;
  const std::size_t batch = task.input.rows;
  const Output powers = scratch.output(words, batch);
  const Output peaks = scratch.output(tc::detail::ceil_div(words, tile_words), batch);
  const Output totals = scratch.output(peaks.rows, batch);
  const Output parts = scratch.output(threads.threads() * batch, task.input.cols);
  const auto forward = [=](Tile tile) {
    auto logits = rows(powers, tile);
    logits.noalias() = rows(task.weights, tile) * map(task.input).transpose();
    logits.colwise() += Eigen::Map<const Eigen::VectorXf>(task.bias + tile.begin, logits.rows());
    Row peak = logits.row(0);
    for (const auto word : logits.rowwise()) peak = peak.max(word.array());
    Row total = Row::Zero(peak.size());
    for (auto word : logits.rowwise()) total += word.array() = (word.array() - peak).exp();
    map(peaks).row(index(tile.index)) = peak;
    map(totals).row(index(tile.index)) = total;
  };
  const auto backward = [=](Tile tile, const Row& normalisers, const Row& lengths) {
    auto gradient = rows(powers, tile);
    const Row factors = lengths * (map(peaks).row(index(tile.index)).array() - normalisers).exp();
    for (auto word : gradient.rowwise()) word.array() *= factors;
    const tc::CsrView<float> targets = task.targets.by_word;
    const std::span touched(task.targets.touched.ids, *task.targets.touched.count);
    const auto first_entry = std::ranges::lower_bound(touched, tile.begin) - touched.begin();
    for (auto w = static_cast<std::size_t>(first_entry);
         w < touched.size() && touched[w] < tile.end; ++w) {
      for (std::size_t i = targets.offsets[w]; i < targets.offsets[w + 1]; ++i)
        powers(touched[w], targets.indices[i]) -= targets.values[i];
    }
    rows(task.bias_gradient, tile) += gradient.rowwise().sum();
    rows(task.weight_gradient, tile).noalias() += gradient * map(task.input);
    map(parts.slice(tile.worker * batch, batch)).noalias() +=
        gradient.transpose() * rows(task.weights, tile);
  };
  return [=, &threads] {
    threads.for_tiles(words, tile_words, forward);
    const Row peak = map(peaks).colwise().maxCoeff();
    const Row normalisers =
        peak +
        (map(totals).array() * (map(peaks).array().rowwise() - peak).exp()).colwise().sum().log();
    Row lengths = Row::Zero(peak.size());
    threads.for_tiles(batch, 1, [&](Tile document) {
      const tc::CsrView<float> targets = task.targets.by_document;
      const std::size_t d = document.index;
      task.loss[d] = 0;
      for (std::size_t i = targets.offsets[d]; i < targets.offsets[d + 1]; ++i) {
        const std::size_t w = targets.indices[i];
        const float logit =
            map(task.weights).row(index(w)).dot(map(task.input).row(index(d))) + task.bias[w];
        task.loss[d] += targets.values[i] * (normalisers[index(d)] - logit);
        lengths[index(d)] += targets.values[i];
      }
    });
    map(parts).setZero();
    threads.for_tiles(words, tile_words, [&](Tile tile) { backward(tile, normalisers, lengths); });
    for (std::size_t first = 0; first < parts.rows; first += batch)
      map(task.input_gradient) += map(parts.slice(first, batch));
  };
}

Call prepare(const LstmStep& task, Threads& threads, Arrays& scratch) {
  const Index units = index(task.cell.cols);
  const Output gates = scratch.output(task.cell.rows, 4 * task.cell.cols);
  const Output normalised = scratch.output(task.cell.rows, 5 * task.cell.cols);
  const auto multiply = [=](Tile tile) {
    const auto columns = [&](auto matrix) {
      return Eigen::Map<const Dense, 0, Eigen::OuterStride<>>(
          matrix.data + tile.begin, index(matrix.rows), index(tile.size()), index(matrix.cols));
    };
    auto all = map(gates);
    auto sums = all.middleCols(index(tile.begin), index(tile.size()));
    sums.noalias() = map(task.input) * columns(task.input_weights);
    sums.noalias() += map(task.hidden) * columns(task.recurrent_weights);
  };
  const auto update = [=](Tile tile) {
    const std::size_t r = tile.index;
    const auto norm = [&](std::size_t part, const float* values) {
      const Eigen::Map<const Row> x(values, units);
      Eigen::Map<Row> z(normalised.row(r) + part * task.cell.cols, units);
      z = x - x.mean();
      z = z * (1 / std::sqrt(z.square().mean() + 1e-5F)) * map(task.gain).row(index(part)).array() +
          map(task.shift).row(index(part)).array();
      return z;
    };
    const auto gate = [&](std::size_t g) { return norm(g, gates.row(r) + g * task.cell.cols); };
    rows(task.next_cell, tile) = (gate(1) + 1).logistic() * rows(task.cell, tile).array() +
                                 gate(0).logistic() * gate(3).tanh();
    rows(task.next_hidden, tile) = gate(2).logistic() * norm(4, task.next_cell.row(r)).tanh();
  };
  return [=, &threads] {
    const std::size_t share = tc::detail::ceil_div(gates.cols, threads.threads());
    threads.for_tiles(gates.cols, std::min<std::size_t>(share, 256), multiply);
    threads.for_tiles(gates.rows, 1, update);
  };
}

template <Task... Tasks>
bool register_peers(const std::variant<Tasks...>& /*every_kernel*/) {
  const auto on_threads = [](const auto& task, Device& device, Arrays& scratch) {
    return prepare(task, device.threads, scratch);
  };
  for (Implementation peer :
       {implement<Tasks>(join("eigen-", eigen_set), Role::peer, on_threads)...}) {
    peer.instructions = eigen_set;
    registry().cpu.push_back(peer);
  }
  return true;
}

[[maybe_unused]] const bool registered = register_peers(AnyTask{});

}  // namespace
}  // namespace bench
