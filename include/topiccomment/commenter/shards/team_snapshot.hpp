#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "topiccomment/index/snapshot.hpp"
#include "topiccomment/search/search_shards.hpp"

namespace topiccomment::detail {

inline void write_candidate(MessageWriter& message, const Candidate& candidate) {
  const Comment& comment = candidate.comment;
  message.text(comment.id);
  message.text(comment.text);
  message.value(comment.numeric_id);
  message.text(comment.article_id);
  message.value(comment.generated);
  message.value(comment.tags.size());
  for (const std::string& tag : comment.tags) message.text(tag);
  message.value(comment.date.has_value());
  if (comment.date) message.value(*comment.date);
  message.text(comment.links);
  message.values<float>(candidate.vector);
  message.value(candidate.withdrawn);
}

inline Candidate read_candidate(MessageReader& message) {
  Comment comment{.id = std::string(message.text()),
                  .text = std::string(message.text()),
                  .numeric_id = message.value<bool>(),
                  .article_id = std::string(message.text()),
                  .generated = message.value<bool>()};
  comment.tags.resize(message.value<std::size_t>());
  for (std::string& tag : comment.tags) tag = message.text();
  if (message.value<bool>()) comment.date = message.value<Date>();
  comment.links = message.text();
  return {std::move(comment), message.values<float>(), message.value<bool>()};
}

/// The ranks' snapshots as one, for one Selection. Every rank runs that Selection, gets the same
/// hits and comments, and so makes the same calls. A scope covers this rank's segments only.
template <Device D>
class TeamSnapshot {
 public:
  /// Both must outlive it.
  TeamSnapshot(const Team& team, const Snapshot<D>& mine)
      : team_(team), mine_(mine), rows_(find_share(team, mine.rows())) {}

  SearchScope scope(const RowFilter& filter) const {
    SearchScope mine;
    together(team_, [&] { mine = mine_.scope(filter); });
    return mine;
  }

  template <std::predicate<const Comment&> Passes>
  void narrow(SearchScope& scope, const Passes& passes) const {
    together(team_, [&] { mine_.narrow(scope, passes); });
  }

  HitLists search(const ScoreSearch& search) const {
    return best_over(team_, mine_.rows(), search.queries.size(), search.k,
                     [&] { return mine_.search(search); });
  }

  /// The first of `upcoming`. It fetches a page of them at a time, and holds no more than that.
  Candidate read(std::span<const Hit> upcoming, bool with_vector) {
    if (!page_.contains(upcoming.front().row))
      fetch(upcoming.first(std::min(page_rows, upcoming.size())), with_vector);
    return std::move(page_.extract(upcoming.front().row).mapped());
  }

 private:
  static constexpr std::size_t page_rows = 256;

  void fetch(std::span<const Hit> hits, bool with_vector) {
    const auto messages = gather_results(team_, [&](MessageWriter& message) {
      for (const Hit& hit : hits) {
        if (!rows_.holds(hit.row)) continue;
        const Hit own{hit.row - rows_.first};
        message.value(hit.row);
        write_candidate(message, mine_.read({&own, 1}, with_vector));
      }
    });
    page_.clear();
    for (const std::string& bytes : messages) {
      for (MessageReader message(bytes); !message.done();) {
        const auto row = message.value<std::size_t>();
        page_[row] = read_candidate(message);
      }
    }
  }

  const Team& team_;
  const Snapshot<D>& mine_;
  Share rows_;
  std::unordered_map<std::size_t, Candidate> page_;
};

}  // namespace topiccomment::detail
