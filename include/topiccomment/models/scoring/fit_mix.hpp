#pragma once

#include <optional>
#include <vector>

#include "topiccomment/distributed/spread_corpus.hpp"
#include "topiccomment/models/scoring/encoder.hpp"
#include "topiccomment/search/top_ten.hpp"

namespace topiccomment::detail {

/// Articles that training has not seen paired, and a pool of their comments.
struct HeldOut {
  FetchedDocuments articles;
  FetchedDocuments comments;
  std::vector<std::size_t> owners;  ///< Each comment's article.
};

/// The mixes to try, the first being the default. A weight that is given stays fixed.
inline std::vector<Mix> candidate_mixes(std::optional<double> topic_weight,
                                        std::optional<double> hub_penalty) {
  const auto choices = [](std::optional<double> given, std::vector<float> grid) {
    return given ? std::vector{static_cast<float>(*given)} : std::move(grid);
  };
  std::vector<Mix> mixes;
  for (const float weight :
       choices(topic_weight, {Mix{}.topic_weight, 0.02F, 0.05F, 0.15F, 0.25F, 0.4F, 0.7F, 1.5F})) {
    for (const float penalty : choices(hub_penalty, {Mix{}.hub_penalty, 0, 0.3F, 0.9F}))
      mixes.push_back({weight, penalty});
  }
  return mixes;
}

/// The row with the highest mean gain over row 0, less one standard error: a small held-out set
/// should not talk us out of the default.
inline std::size_t clearly_best(const Matrix<double>& figures) {
  const auto count = static_cast<double>(figures.cols());
  std::size_t best = 0;
  double best_gain = 0;
  for (std::size_t row = 1; row < figures.rows(); ++row) {
    double sum = 0;
    double squares = 0;
    for (std::size_t item = 0; item < figures.cols(); ++item) {
      const double gain = figures(row, item) - figures(0, item);
      sum += gain;
      squares += gain * gain;
    }
    const double gain = (sum - std::sqrt(std::max(0.0, squares - sum * sum / count))) / count;
    if (gain <= best_gain) continue;
    best = row;
    best_gain = gain;
  }
  return best;
}

/// The one of `mixes` that ranks the held-out pool best, by nDCG@10.
template <FloatDevice D>
Mix fit_mix(const ModelParts<D>& model, const HeldOut& held_out, std::span<const Mix> mixes,
            const Callbacks& callbacks) {
  const EncodedRows encoded =
      Encoder<D, TermsPart, TopicsPart, SubstancePart>::comments(model, held_out.comments);
  const Hubness hubness(model, encoded);
  report(callbacks, {"reading comments", encoded.size(), encoded.size()});
  RowsBuilder builder;
  builder.add(encoded);
  const ScoredRows comments = std::move(builder).finish();
  const auto gists = Encoder<D, TermsPart>::articles(model, held_out.articles, Scorer::hybrid);
  const auto topics = Encoder<D, TopicsPart>::articles(model, held_out.articles, Scorer::topic);

  Matrix<double> ndcg(mixes.size(), held_out.articles.size());
  model.device.host_threads().for_tiles(ndcg.cols(), 1, [&](Tile tile) {
    const std::size_t a = tile.index;
    std::vector<float> by_words = score_all(comments, gists[a]);
    std::vector<float> by_topics = score_all(comments, topics[a]);
    std::ranges::replace(by_words, no_match, 0.0F);
    std::ranges::replace(by_topics, no_match, 0.0F);
    std::vector<Judged> pool(comments.size());
    for (std::size_t m = 0; m < mixes.size(); ++m) {
      const float factor = topic_factor(model, mixes[m]);
      for (std::size_t c = 0; c < pool.size(); ++c) {
        const float bias = hubness.hybrid_bias(c, mixes[m], factor);
        pool[c] = {by_words[c] + bias + factor * by_topics[c], held_out.owners[c] == a};
      }
      ndcg(m, a) = top_ten(pool).ndcg_at_10;
    }
  });
  return mixes[clearly_best(ndcg)];
}

}  // namespace topiccomment::detail
