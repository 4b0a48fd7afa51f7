#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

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
  for (const std::string* text : {&comment.links, &comment.author, &comment.url})
    message.text(*text);
  message.value(comment.fields.size());
  for (const auto& [name, value] : comment.fields) {
    message.text(name);
    message.text(value);
  }
  message.values<float>(comment.vector);
  message.values<WeightedTerm>(candidate.terms);
  message.value(candidate.has_source);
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
  for (std::string* text : {&comment.links, &comment.author, &comment.url}) *text = message.text();
  for (auto fields = message.value<std::size_t>(); fields > 0; --fields) {
    const std::string_view name = message.text();
    comment.fields.emplace(name, message.text());
  }
  comment.vector = message.values<float>();
  return {std::move(comment), message.values<WeightedTerm>(), message.value<bool>(),
          message.values<float>(), message.value<bool>()};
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

  /// Every rank has all of these.
  const StoredArticles& articles() const { return mine_.articles(); }
  std::size_t vector_length() const { return mine_.vector_length(); }

  RowCounts count_rows(const SearchScope& scope) const {
    RowCounts total;
    for (const RowCounts& counts : all_gather_one(team_, mine_.count_rows(scope))) {
      total.all += counts.all;
      total.beside_threads += counts.beside_threads;
      total.sourced += counts.sourced;
    }
    return total;
  }

  std::vector<std::uint64_t> threads(const SearchScope& scope, std::span<const Hit> hits) const {
    std::vector<std::uint64_t> keys(hits.size());
    std::vector<std::array<std::uint64_t, 2>> mine;  // a hit's place, and its thread
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const Hit own{hits[i].row - rows_.first};
      if (rows_.holds(hits[i].row)) mine.push_back({i, mine_.threads(scope, {&own, 1}).front()});
    }
    for (const auto [place, key] : all_gather<std::array<std::uint64_t, 2>>(team_, mine))
      keys[place] = key;
    return keys;
  }

  std::vector<std::vector<SourceMatch>> likest_sources(std::span<const TermVector> queries,
                                                       std::size_t count) const {
    const auto messages = gather_results(team_, [&](MessageWriter& message) {
      for (const auto& matches : mine_.likest_sources(queries, count))
        message.values<SourceMatch>(matches);
    });
    std::vector<std::vector<SourceMatch>> likest(queries.size());
    for (const std::string& bytes : messages) {
      MessageReader message(bytes);
      for (std::vector<SourceMatch>& matches : likest) append_values(message.text(), matches);
    }
    for (std::vector<SourceMatch>& matches : likest) keep_likest(matches, count);
    return likest;
  }

  /// The first of `upcoming`. It fetches a page of them at a time, and holds a few pages at most,
  /// since a thread's later comments are read out of order.
  Candidate read(std::span<const Hit> upcoming, bool with_vector) {
    if (page_.size() > 64 * page_rows || with_vector != std::exchange(with_vectors_, with_vector))
      page_.clear();
    if (!page_.contains(upcoming.front().row))
      fetch(upcoming.first(std::min(page_rows, upcoming.size())), with_vector);
    return std::move(page_.extract(upcoming.front().row).mapped());
  }

 private:
  static constexpr std::size_t page_rows = 64;

  void fetch(std::span<const Hit> hits, bool with_vector) {
    const auto messages = gather_results(team_, [&](MessageWriter& message) {
      for (const Hit& hit : hits) {
        if (!rows_.holds(hit.row) || page_.contains(hit.row)) continue;
        const Hit own{hit.row - rows_.first};
        message.value(hit.row);
        write_candidate(message, mine_.read({&own, 1}, with_vector));
      }
    });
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
  bool with_vectors_ = false;
};

}  // namespace topiccomment::detail
