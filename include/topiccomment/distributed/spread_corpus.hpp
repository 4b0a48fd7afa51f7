#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/core/passage.hpp"
#include "topiccomment/distributed/spread.hpp"

namespace topiccomment::detail {

/// Views of documents, which keep those that came from other ranks alive.
struct FetchedDocuments : std::vector<Passage> {
  Received bytes;
};

/// A corpus's articles and then its comments, of which each rank holds some. Training reads them
/// through this, so one process is just a team of one.
class SpreadCorpus {
 public:
  /// This rank's documents, of which the first `my_articles` are articles.
  SpreadCorpus(const Team& team, std::vector<Passage> mine, std::size_t my_articles)
      : mine_(std::move(mine)),
        my_articles_(my_articles),
        articles_(total_over(team, my_articles)),
        spread_(team, std::array{my_articles, mine_.size() - my_articles}) {}

  const Spread& spread() const { return spread_; }

  /// These two count all ranks'.
  std::size_t size() const { return spread_.size(); }
  std::size_t articles() const { return articles_; }

  std::span<const Passage> mine() const { return mine_; }
  std::span<const Passage> my_articles() const { return mine().first(my_articles_); }
  std::span<const Passage> my_comments() const { return mine().subspan(my_articles_); }

  /// From counts of `mine` to those of the whole corpus.
  template <Counter C>
  void all_reduce(C& counter) const {
    detail::all_reduce(spread_.team(), counter);
  }

  FetchedDocuments fetch(std::span<const std::size_t> positions) const {
    FetchedDocuments documents;
    if (spread_.is_local()) {
      for (const std::size_t position : positions) documents.push_back(mine_[position]);
      return documents;
    }
    const auto write = [&](std::size_t index, MessageWriter& message) {
      message.text(mine_[index].title);
      message.text(mine_[index].body);
    };
    documents.bytes = spread_.fetch(positions, write, [&](MessageReader& message) {
      documents.push_back({message.text(), message.text()});
    });
    return documents;
  }

  /// At most `most`, evenly spaced from position `first` on.
  FetchedDocuments sample(std::size_t most, std::size_t first = 0) const {
    const std::size_t count = size() - first;
    std::vector<std::size_t> positions(std::min(most, count));
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = first + i * count / positions.size();
    return fetch(positions);
  }

  /// Those whose position in `kept` holds a 1.
  SpreadCorpus only(std::span<const std::uint8_t> kept) const {
    std::vector<Passage> mine;
    std::size_t articles = 0;
    spread_.for_each_held([&](std::size_t position, std::size_t index) {
      if (kept[position] == 0) return;
      mine.push_back(mine_[index]);
      articles += index < my_articles_;
    });
    return {spread_.team(), std::move(mine), articles};
  }

 private:
  std::vector<Passage> mine_;
  std::size_t my_articles_;
  std::size_t articles_;
  Spread spread_;
};

/// An article and one of its comments, as positions among the documents.
struct Pair {
  std::size_t article;
  std::size_t comment;
};

/// The pairs that `SpreadCorpus::only` leaves whole, at their new positions.
inline std::vector<Pair> kept_pairs(std::span<const Pair> pairs,
                                    std::span<const std::uint8_t> kept) {
  std::vector<std::size_t> moved_to(kept.size());
  std::exclusive_scan(kept.begin(), kept.end(), moved_to.begin(), std::size_t{0});
  std::vector<Pair> left;
  for (const Pair pair : pairs) {
    if (kept[pair.article] != 0 && kept[pair.comment] != 0)
      left.push_back({moved_to[pair.article], moved_to[pair.comment]});
  }
  return left;
}

}  // namespace topiccomment::detail
