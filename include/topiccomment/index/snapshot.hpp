#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "topiccomment/index/index_contents.hpp"
#include "topiccomment/index/segment_cache.hpp"
#include "topiccomment/search/score_search.hpp"

namespace topiccomment::detail {

/// A row that was hit.
struct Candidate {
  Comment comment;
  TermVector terms{};  ///< As they are stored.
  bool has_source = false;
  std::vector<float> vector{};  ///< Empty unless it was asked for.
  bool withdrawn = false;       ///< The snapshot's successor no longer holds it.
};

/// Each segment's rows with their mask: what a search runs over.
using SearchScope = std::vector<MaskedRows>;

/// Hidden rows count too.
struct RowCounts {
  std::size_t all = 0;
  std::size_t beside_threads = 0;  ///< In segments where some row has a thread.
  std::size_t sourced = 0;
};

/// A source article, with the product of its terms and some others.
struct SourceMatch {
  std::uint64_t thread;
  float likeness;
};

/// Sorts them, the likest first, and keeps `count` different threads.
inline void keep_likest(std::vector<SourceMatch>& matches, std::size_t count) {
  std::ranges::sort(matches, std::greater{},
                    [](SourceMatch m) { return std::pair(m.likeness, m.thread); });
  const auto same = [](SourceMatch a, SourceMatch b) { return a.thread == b.thread; };
  matches.erase(std::unique(matches.begin(), matches.end(), same), matches.end());
  matches.resize(std::min(count, matches.size()));
}

/// An index at one moment, searched as one pool whose rows are numbered in the order of insertion.
/// It never changes: an update makes a new one.
template <Device D>
class Snapshot {
 public:
  /// It shares what `older`, if given, has prepared for segments that both hold. A `successor` is
  /// what the folder holds since it moved to another model. That cannot be searched with this one,
  /// but it tells which comments have been removed or replaced.
  Snapshot(D device, IndexContents contents, const Snapshot* older = nullptr,
           std::optional<IndexContents> successor = {})
      : device_(std::move(device)),
        contents_(std::move(contents)),
        successor_(std::move(successor)) {
    std::size_t staying = 0;
    for (const IndexPart& part : contents_.parts) {
      first_rows_.push_back(first_rows_.back() + part.segment->rows());
      Kept& kept = kept_.emplace_back();
      for (std::size_t s = 0; older != nullptr && s < older->kept_.size(); ++s) {
        const IndexPart& before = older->contents_.parts[s];
        if (before.segment != part.segment) continue;
        const bool edited = before.removed != part.removed || before.comments != part.comments;
        kept = {older->kept_[s].cache, older->kept_[s].edits + edited};
        staying += std::min(before.size(), part.size());
        break;
      }
    }
    if (older == nullptr) return;
    const std::size_t gone = older->contents_.size() - staying;
    const auto [fewer, more] = std::minmax({articles().size(), older->articles().size()});
    changes_ = older->changes_ + gone + (contents_.size() - staying) + (more - fewer);
    generation_ = older->generation_ + 1;
  }

  const IndexContents& contents() const { return contents_; }
  bool is_superseded() const { return successor_.has_value(); }
  /// The comments that the index holds now, for whatever needs no score.
  const IndexContents& latest() const { return successor_ ? *successor_ : contents_; }
  /// Removed ones included.
  std::size_t rows() const { return first_rows_.back(); }
  /// How many rows and articles have come or gone since the first snapshot of its line.
  std::size_t changes() const { return changes_; }
  /// How many snapshots of its line came before it.
  std::size_t generation() const { return generation_; }
  const StoredArticles& articles() const { return latest().articles; }
  std::size_t vector_length() const { return contents_.vector_length; }

  RowCounts count_rows(const SearchScope& scope) const {
    RowCounts counts;
    for (const MaskedRows& part : scope) {
      counts.all += part.segment->size();
      counts.beside_threads += part.segment->rows.threads.rows;
      counts.sourced += part.segment->thread_places.sourced_rows;
    }
    return counts;
  }

  /// The rows that are not removed and pass `filter`. Throws FileError.
  SearchScope scope(RowFilter filter) const {
    if (successor_) filter.distinct = false;  // the first of some copies may be withdrawn
    SearchScope masked;
    for (const auto& [cache, edits] : kept_)
      masked.push_back(cache->find(edits, filter).value_or(MaskedRows{}));
    if (std::ranges::all_of(masked, [](const MaskedRows& part) { return part.segment != nullptr; }))
      return masked;
    device_.host_threads().for_tiles(masked.size(), 1, [&](Tile tile) {
      const std::size_t s = tile.index;
      masked[s] = kept_[s].cache->masked(contents_.parts[s], kept_[s].edits, filter);
    });
    return masked;
  }

  /// Also hides the rows that `passes` turns down.
  template <std::predicate<const Comment&> Passes>
  void narrow(SearchScope& scope, const Passes& passes) const {
    for (std::size_t s = 0; s < scope.size(); ++s)
      scope[s].keep_if(
          [&](std::size_t row) { return passes(contents_.parts[s].comments.comment(row)); });
  }

  /// `search` is over a scope of this snapshot. Throws FileError.
  HitLists search(const ScoreSearch& search) const {
    for (std::size_t s = 0; s < search.segments.size(); ++s) {
      for (const Query& query : search.queries) {
        require_intact(search.segments[s].segment->serves(query),
                       contents_.parts[s].segment->file().source(),
                       "its vectors or biases do not fit the model");
      }
    }
    return best_rows(device_, search);
  }

  /// The key of each hit's thread.
  std::vector<std::uint64_t> threads(const SearchScope& scope, std::span<const Hit> hits) const {
    std::vector<std::uint64_t> keys;
    for (const Hit& hit : hits) {
      const auto [s, row] = place(hit);
      keys.push_back(scope[s].segment->thread_key(row));
    }
    return keys;
  }

  /// The first of `upcoming`. The rest serve a snapshot that gains by reading ahead.
  Candidate read(std::span<const Hit> upcoming, bool with_vector) const {
    const auto [s, row] = place(upcoming.front());
    const IndexPart& part = contents_.parts[s];
    const RowsView rows = kept_[s].cache->rows(*part.segment)->rows;
    Candidate candidate{part.comments.comment(row)};
    rows.for_each_term(row, [&](std::uint32_t id, std::uint32_t weight) {
      if (id < rows.keys.rows)
        candidate.terms.push_back({rows.keys[id], static_cast<float>(weight) / full_weight});
    });
    std::ranges::sort(candidate.terms, {}, &WeightedTerm::key);
    candidate.has_source = rows.source_shares.rows > 0 && rows.source_shares[row] > 0;
    candidate.withdrawn =
        successor_ && successor_->comment(candidate.comment.id) != candidate.comment;
    if (with_vector) {
      candidate.vector.resize(rows.dense.cols);
      read_vector(rows, row, candidate.vector.data());
    }
    return candidate;
  }

  /// For each query, the `count` sources most like its terms, of those that have a comment left.
  std::vector<std::vector<SourceMatch>> likest_sources(std::span<const TermVector> queries,
                                                       std::size_t count) const {
    std::vector<std::vector<SourceMatch>> found(queries.size() * kept_.size());
    device_.host_threads().for_tiles(found.size(), 1, [&](Tile tile) {
      found[tile.index] =
          likest_in(tile.index % kept_.size(), queries[tile.index / kept_.size()], count);
    });
    std::vector<std::vector<SourceMatch>> likest(queries.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      std::ranges::copy(found[i], std::back_inserter(likest[i / kept_.size()]));
    for (std::vector<SourceMatch>& matches : likest) keep_likest(matches, count);
    return likest;
  }

 private:
  PartList::Place place(const Hit& hit) const {
    const auto s = static_cast<std::size_t>(std::ranges::upper_bound(first_rows_, hit.row) -
                                            first_rows_.begin() - 1);
    return {s, hit.row - first_rows_[s]};
  }

  std::vector<SourceMatch> likest_in(std::size_t s, const TermVector& terms,
                                     std::size_t count) const {
    const IndexPart& part = contents_.parts[s];
    const auto stored = kept_[s].cache->rows(*part.segment);
    if (!stored->threads.has_sources()) return {};
    const auto has_comments = [&](std::size_t thread) {
      return std::ranges::any_of(stored->thread_places.rows_of(thread),
                                 [&](std::uint32_t row) { return part.holds(row); });
    };
    const std::vector<float> scores = score_sources(stored->threads, terms);
    std::vector<SourceMatch> matches;
    for (const Hit& hit : best_threads(scores, count, 0, has_comments))
      matches.push_back({stored->threads.keys[hit.row], hit.score});
    return matches;
  }

  struct Kept {
    std::shared_ptr<SegmentCache> cache = std::make_shared<SegmentCache>();
    std::size_t edits = 0;  ///< Rises whenever the segment's removed rows or comments change.
  };

  D device_;
  IndexContents contents_;
  std::optional<IndexContents> successor_;
  std::vector<Kept> kept_;
  std::vector<std::size_t> first_rows_{0};
  std::size_t changes_ = 0;
  std::size_t generation_ = 0;
};

}  // namespace topiccomment::detail
