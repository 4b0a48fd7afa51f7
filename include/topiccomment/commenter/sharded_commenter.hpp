#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "topiccomment/commenter/shards/index_share.hpp"
#include "topiccomment/commenter/shards/team_snapshot.hpp"
#include "topiccomment/commenter/suggest.hpp"
#include "topiccomment/io/model_file.hpp"

namespace topiccomment {

/// Suggests comments from an index folder that a team's ranks share out, with the results that
/// BasicCommenter::open gives. Any index will do, on any number of ranks: each maps one run of its
/// segments, and each search sees the changes made to the folder before it.
///
/// Every rank must make each call, with the same arguments, from one thread at a time. All get the
/// same result, or throw the same error.
template <FloatDevice D>
class ShardedCommenter {
 public:
  /// Throws FileError if the index is damaged, newer or another model's, or lacks a shard.
  ShardedCommenter(Model<D> model, const std::filesystem::path& index, const Team& team)
      : model_(std::move(model)),
        team_(team),
        share_(model_.device(), std::filesystem::absolute(index), detail::fingerprint(model_),
               team) {
    share_.now();
  }

  /// As BasicCommenter::suggest. A filter's predicate must answer alike on every rank.
  Suggestions suggest(const Article& article, const SuggestOptions& options = {}) {
    return std::move(suggest_each(std::span(&article, 1), options).front());
  }

  /// As BasicCommenter::suggest_each.
  std::vector<Suggestions> suggest_each(std::span<const Article> articles,
                                        const SuggestOptions& options = {}) {
    check(options);
    const Scorer scorer = model_.choose(options.scorer);
    const detail::Snapshot<D>& mine = share_.now();
    detail::TeamSnapshot<D> snapshot(team_, mine);
    coverage_->expire(mine.generation(), 0);  // all ranks must measure anew at once
    auto results = detail::suggest_each(
        model_, snapshot, *coverage_, articles, options, 1, [&](std::span<const Article> some) {
          return encode(some, scorer, detail::query_weights(options, mine.vector_length()),
                        articles.size());
        });
    for (std::size_t a = 0; options.recall < 1 && a < results.size(); ++a)
      results[a].recall.why_exact = "only a search in one process is approximate";
    return results;
  }

  const Model<D>& model() const { return model_; }

  /// How many comments the whole index holds.
  std::size_t size() {
    const detail::Snapshot<D>& mine = share_.now();
    if (mine.is_superseded()) return mine.latest().size();
    return detail::total_over(team_, mine.contents().size());
  }

  /// As BasicCommenter::is_superseded.
  bool is_superseded() { return share_.now().is_superseded(); }

 private:
  /// Each rank encodes some. That divides the work, and unlike processors still score one query.
  std::vector<detail::Query> encode(std::span<const Article> articles, Scorer scorer,
                                    detail::QueryWeights weights, std::size_t in_all) const {
    const detail::Share mine = detail::even_share(team_, articles.size());
    const auto messages = detail::gather_results(team_, [&](detail::MessageWriter& message) {
      message.value(in_all);
      if (mine.count == 0) return;
      for (const auto& query : detail::encode_articles(
               model_.parts(), articles.subspan(mine.first, mine.count), scorer, weights)) {
        message.values<detail::WeightedTerm>(query.terms);
        message.values<float>(query.dense);
        message.text(query.bias);
        message.value(query.mix);
      }
    });
    std::vector<detail::Query> queries;
    for (const std::string& bytes : messages) {
      detail::MessageReader message(bytes);
      detail::require(message.value<std::size_t>() == in_all,
                      "the ranks were given different articles");
      while (!message.done())
        queries.push_back({message.values<detail::WeightedTerm>(), message.values<float>(),
                           std::string(message.text()), message.value<detail::SourceMix>()});
    }
    return queries;
  }

  Model<D> model_;
  Team team_;
  detail::IndexShare<D> share_;
  std::unique_ptr<detail::CoverageCheck> coverage_ = std::make_unique<detail::CoverageCheck>();
};

}  // namespace topiccomment
