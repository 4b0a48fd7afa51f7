#pragma once

// Learning without pairs: one part of a document should pick the rest of it out of a batch.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/models/topic_network.hpp"
#include "topiccomment/ops/add.hpp"
#include "topiccomment/ops/all_gather_rows.hpp"
#include "topiccomment/ops/in_batch_loss.hpp"
#include "topiccomment/ops/mean_over_ranks.hpp"
#include "topiccomment/ops/unit_rows.hpp"
#include "topiccomment/text/sparse_batch.hpp"

namespace topiccomment::detail {

/// A batch of documents, each dealt at random into an excerpt, as long as a comment, and the rest.
/// Its rows are this rank's excerpts and then their rests, weighted by TF-IDF.
template <Device D>
class ExcerptBatch {
 public:
  using T = Scalar<D>;

  /// `log_counts` holds 1 + log count, and must outlive this. `idf` has a weight for each word.
  ExcerptBatch(const D& device, const SpreadRows<T>& log_counts, std::vector<T> idf, Share share)
      : device_(device),
        idf_(std::move(idf)),
        share_(share),
        lengths_(log_counts.row_lengths()),
        parts_(device, log_counts, 2 * share.count, Rows::may_repeat),
        rows_(2 * share.count),
        documents_(share.total) {
    // A long document has more to teach, but no one of them should fill the batches.
    constexpr std::uint32_t long_document = 256;
    std::size_t total = 0;
    for (const std::uint32_t length : lengths_)
      chances_.push_back(total += std::clamp<std::uint32_t>(length, 1, long_document));
  }

  /// Samples documents in proportion to their lengths, and deals them.
  void load(Random random) {
    documents_.host.clear();
    for (std::size_t i = 0; i < share_.total; ++i) {
      const auto found =
          std::ranges::upper_bound(chances_, random.at(0).at(i).below(chances_.back()));
      documents_.host.push_back(static_cast<std::uint32_t>(found - chances_.begin()));
    }
    documents_.upload(device_);

    for (std::size_t row = 0; row < rows_.size(); ++row) rows_[row] = documents_.host[place(row)];
    parts_.load_reweighted(rows_, [&](std::size_t row, std::uint32_t word, T log_count) -> T {
      const Uses uses = deal(log_count, lengths_[rows_[row]], random.at(1).at(place(row)).at(word));
      const std::size_t kept = row < share_.count ? uses.in_excerpt : uses.in_rest;
      if (kept <= 1) return static_cast<T>(kept) * idf_[word];
      return (1 + std::log(static_cast<T>(kept))) * idf_[word];
    });
  }

  /// The mean loss of picking each excerpt's rest among the batch's, plus that of the reverse.
  /// `vectors` has a row for each of `parts`.
  Variable<T> loss(Tape<D>& tape, Variable<T> vectors) const {
    // A larger factor would also push apart documents on one subject.
    constexpr double cosine_scale = 8;
    const Variable<T> units = unit_rows(tape, vectors);
    const Variable<T> excerpts = all_gather_rows(tape, units.slice(0, share_.count));
    const Variable<T> rests = all_gather_rows(tape, units.slice(share_.count, share_.count));
    const MatrixView<const std::uint32_t> groups{documents_.resident.data(), share_.total, 1};
    const Variable<T> forth = in_batch_loss(tape, excerpts, rests, groups, cosine_scale);
    const Variable<T> back = in_batch_loss(tape, rests, excerpts, groups, cosine_scale);
    return mean_over_ranks(tape, add(tape, forth, back));
  }

  SparseBatchView<T> parts() const { return parts_.view(); }

 private:
  struct Uses {
    std::size_t in_excerpt = 0;
    std::size_t in_rest = 0;
  };

  /// Each use of a word goes its own way. So a word that the document repeats, which is likely to
  /// be of its subject, lands in both parts, and a passing word in one.
  static Uses deal(T log_count, std::size_t document_length, Random random) {
    constexpr float excerpt_length = 20;
    constexpr long most_uses = 64;
    const float share = std::min(0.5F, excerpt_length / static_cast<float>(document_length));
    const long count =
        log_count == 1 ? 1 : std::min(std::lround(std::exp(log_count - 1)), most_uses);
    Uses uses;
    for (std::size_t use = 0; std::cmp_less(use, count); ++use)
      uses.in_excerpt += random.at(use).uniform() < share;
    uses.in_rest = static_cast<std::size_t>(count) - uses.in_excerpt;
    return uses;
  }

  /// That of a row's document in the batch of all ranks.
  std::size_t place(std::size_t row) const { return share_.first + row % share_.count; }

  D device_;
  std::vector<T> idf_;
  Share share_;
  std::vector<std::uint32_t> lengths_;  ///< Each document's number of different words.
  std::vector<std::size_t> chances_;    ///< Running totals.
  SparseBatch<D> parts_;
  std::vector<std::size_t> rows_;
  Staged<std::uint32_t, D> documents_;
};

/// `Base`'s loss on a TopicNetwork, plus `weight` times ExcerptBatch's on its word vectors. The
/// network and `log_counts` must outlive it.
template <Device D, Objective<D> Base>
class ContrastObjective : public Base {
 public:
  using T = Scalar<D>;

  ContrastObjective(Base base, const TopicNetwork<D>& network, const SpreadRows<T>& log_counts,
                    std::vector<T> idf, double weight)
      : Base(std::move(base)),
        network_(&network),
        excerpts_(network.device(), log_counts, std::move(idf), this->split().share(excerpts())),
        weight_(weight) {}

  void load(std::span<const std::size_t> examples, Random random) {
    Base::load(examples, random.at(0));
    excerpts_.load(random.at(1));
  }

  LossTerms<T> loss(Tape<D>& tape) const {
    const LossTerms<T> terms = Base::loss(tape);
    const Variable<T> contrast =
        excerpts_.loss(tape, network_->sum_word_vectors(tape, excerpts_.parts()));
    return {add(tape, terms.reconstruction, contrast, weight_), terms.kl};
  }

 private:
  /// Their cost grows with the square of their number, but each rank needs one.
  std::size_t excerpts() const {
    return std::min(this->batch_size(), std::max<std::size_t>(256, this->split().sharing.size()));
  }

  const TopicNetwork<D>* network_;
  ExcerptBatch<D> excerpts_;
  double weight_;
};

}  // namespace topiccomment::detail
