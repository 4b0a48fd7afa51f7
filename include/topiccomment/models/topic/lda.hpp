#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "topiccomment/core/progress.hpp"
#include "topiccomment/core/random.hpp"
#include "topiccomment/core/thread_pool.hpp"
#include "topiccomment/cpu/lda.hpp"
#include "topiccomment/models/checkpointing.hpp"

namespace topiccomment::detail {

/// Latent Dirichlet allocation by online variational Bayes (Hoffman, Blei and Bach, 2010). Each
/// topic's words have a Dirichlet posterior with parameters lambda. It runs on the host.
class Lda {
 public:
  struct Schedule {
    std::size_t epochs;
    std::size_t batch_size;
    std::uint64_t seed;
    Checkpointing checkpoints{};
    std::size_t steps_before = 0;  ///< The more there were, the less each new one moves lambda.
  };

  /// `lambda` is words x topics, and `alpha` has one value a topic.
  Lda(ThreadPool& threads, Matrix<float> lambda, std::span<const double> alpha)
      : alpha_(alpha.begin(), alpha.end()),
        lambda_(std::move(lambda)),
        table_(lambda_.rows(), topics()) {
    refresh_table(threads);
  }

  static Lda train(ThreadPool& threads, const SparseMatrix<float>& counts,
                   std::span<const double> alpha, const Schedule& schedule,
                   const Callbacks& callbacks) {
    Matrix<float> start(counts.cols(), alpha.size());
    const Random random = stream(schedule.seed, Stream::weights);
    for (std::size_t i = 0; i < start.view().size(); ++i)
      start.view()[i] = 0.8F + 0.4F * random.at(i).uniform();
    return train(threads, counts, std::move(start), alpha, schedule, callbacks);
  }

  /// From a given lambda.
  static Lda train(ThreadPool& threads, const SparseMatrix<float>& counts, Matrix<float> start,
                   std::span<const double> alpha, const Schedule& schedule,
                   const Callbacks& callbacks) {
    std::vector<std::size_t> order(counts.rows());
    const std::size_t batches = ceil_div(order.size(), schedule.batch_size);
    Pauses pauses(schedule.checkpoints, callbacks, schedule.epochs * batches);
    const Checkpoint* resume = schedule.checkpoints.resume;
    if (resume != nullptr)
      start = Matrix<float>(saved_tensor(*resume, "lda.lambda", start.view().shape()));
    Lda lda(threads, std::move(start), alpha);
    const std::size_t first_step = resume != nullptr ? resume->step : 0;
    for (std::size_t step = first_step; step < schedule.epochs * batches; ++step) {
      const std::size_t batch = step % batches;
      if (batch == 0 || step == first_step)
        permute(order, stream(schedule.seed, Stream::order).at(step - batch));
      const std::size_t first = batch * order.size() / batches;
      const std::size_t end = (batch + 1) * order.size() / batches;
      lda.learn(threads, counts, std::span(order).subspan(first, end - first),
                1 / std::sqrt(static_cast<float>(schedule.steps_before + step + 1)));
      const bool go_on = pauses.report(step + 1);
      pauses.keep(step + 1, go_on,
                  [&](Checkpoint& checkpoint) { checkpoint.tensors["lda.lambda"] = lda.lambda_; });
      if (!go_on) Pauses::stop();
    }
    return lda;
  }

  /// The square roots of each document's expected proportions, so that a dot product of two is
  /// their Bhattacharyya coefficient.
  Matrix<float> vectors(ThreadPool& threads, const SparseMatrix<float>& counts) const {
    Matrix<float> gamma = fit(threads, counts, all_rows(counts)).gamma;
    for (std::size_t d = 0; d < gamma.rows(); ++d) {
      const std::span<float> row = gamma.view().slice(d, 1).elements();
      const float total = std::accumulate(row.begin(), row.end(), 0.0F);
      for (float& value : row) value = std::sqrt(value / total);
    }
    return gamma;
  }

  /// Minus the variational bound on each document's log-likelihood.
  std::vector<double> losses(ThreadPool& threads, const SparseMatrix<float>& counts) const {
    const Matrix<float> gamma = fit(threads, counts, all_rows(counts)).gamma;
    const double alpha_total = std::accumulate(alpha_.begin(), alpha_.end(), 0.0);
    std::vector<double> result(counts.rows());
    std::vector<float, AlignedAllocator<float>> theta(topics());
    for (std::size_t d = 0; d < counts.rows(); ++d) {
      const float total = std::accumulate(&gamma(d, 0), &gamma(d, 0) + topics(), 0.0F);
      float total_digamma = 0;
      cpu::digamma(&total, &total_digamma, 1);
      cpu::digamma(&gamma(d, 0), theta.data(), topics());
      double kl = std::lgamma(double{total}) - std::lgamma(alpha_total);
      for (std::size_t k = 0; k < topics(); ++k) {
        const float expected_log = theta[k] - total_digamma;
        kl += std::lgamma(double{alpha_[k]}) - std::lgamma(double{gamma(d, k)}) +
              (gamma(d, k) - alpha_[k]) * expected_log;
        theta[k] = std::exp(expected_log);
      }
      result[d] = kl;
      for (const auto& word : counts.row(d))
        result[d] -= word.value * std::log(cpu::Proportions::normaliser(&table_(word.column, 0),
                                                                        theta.data(), topics()));
    }
    return result;
  }

  std::size_t topics() const { return alpha_.size(); }
  const Matrix<float>& lambda() const { return lambda_; }

 private:
  struct Fitted {
    Matrix<float> gamma;
    Matrix<float> theta;
  };

  Fitted fit(ThreadPool& threads, const SparseMatrix<float>& counts,
             std::span<const std::size_t> rows) const {
    Fitted fitted{{rows.size(), topics()}, {rows.size(), topics()}};
    threads.for_tiles(rows.size(), 16, [&](Tile tile) {
      std::vector<float, AlignedAllocator<float>> scratch(topics());
      for (std::size_t d = tile.begin; d < tile.end; ++d) {
        cpu::Proportions::fit(counts.row(rows[d]), table_.view(), alpha_.data(),
                              &fitted.gamma(d, 0), &fitted.theta(d, 0), scratch.data());
      }
    });
    return fitted;
  }

  /// Moves lambda by `rate` toward what it would be if the whole corpus were like these rows.
  void learn(ThreadPool& threads, const SparseMatrix<float>& counts,
             std::span<const std::size_t> rows, float rate) {
    constexpr float word_prior = 0.1F;
    const Matrix<float> theta = fit(threads, counts, rows).theta;
    const float weight = rate * static_cast<float>(counts.rows()) / static_cast<float>(rows.size());
    for (float& value : lambda_.view().elements()) value += rate * (word_prior - value);
    const DenormalGuard guard;
    for (std::size_t d = 0; d < rows.size(); ++d) {
      for (const auto& word : counts.row(rows[d]))
        cpu::Proportions::assign(weight * word.value, &table_(word.column, 0), &theta(d, 0),
                                 lambda_.view().slice(word.column, 1).elements());
    }
    refresh_table(threads);
  }

  void refresh_table(ThreadPool& threads) {
    std::vector<float> totals(topics());
    for (std::size_t w = 0; w < lambda_.rows(); ++w) {
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += lambda_(w, k);
    }
    std::vector<float, AlignedAllocator<float>> digammas(topics());
    cpu::digamma(totals.data(), digammas.data(), topics());
    threads.for_tiles(lambda_.rows(), 256, [&](Tile tile) {
      for (std::size_t w = tile.begin; w < tile.end; ++w)
        cpu::expected_word(&lambda_(w, 0), digammas, &table_(w, 0));
    });
  }

  std::vector<float> alpha_;
  Matrix<float> lambda_;
  Matrix<float> table_;  ///< exp(E[log beta]), words x topics
};

}  // namespace topiccomment::detail
