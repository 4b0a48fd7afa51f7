#pragma once

// From the rows' threads to a CommentThreadsView, and back.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "topiccomment/core/score/search.hpp"
#include "topiccomment/search/term_dictionary.hpp"

namespace topiccomment::detail {

class CommentThreadsBuilder {
 public:
  void add_row(const CommentThread& thread, float source_share) {
    const auto [known, is_new] = numbers_.try_emplace({thread.key, thread.version},
                                                      static_cast<std::uint32_t>(threads_.size()));
    if (is_new) threads_.push_back(thread);
    of_rows_.push_back(known->second);
    shares_.push_back(source_share);
  }

  void finish(ScoredRows& stored) && {
    if (threads_.size() == 1 && threads_.front().key == no_thread) *this = {};
    std::vector<std::uint64_t> keys;
    std::vector<std::uint64_t> versions;
    for (const CommentThread& thread : threads_) {
      keys.push_back(thread.key);
      versions.push_back(thread.version);
    }
    stored.threads.keys = stored.keep(std::move(keys));
    stored.threads.versions = stored.keep(std::move(versions));
    stored.rows.threads = stored.keep(std::move(of_rows_));
    stored.rows.source_shares = stored.keep(std::move(shares_));
    store_source_terms(stored);
  }

 private:
  void store_source_terms(ScoredRows& stored) const {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> uses;  // a term's key, and a posting
    for (std::uint32_t t = 0; t < threads_.size(); ++t) {
      if (!threads_[t].source_terms) continue;
      for (const auto [key, weight] : *threads_[t].source_terms) {
        const double level = std::round(weight * full_source_weight);
        uses.emplace_back(key, t << 8 | fixed_weight(level, full_source_weight));
      }
    }
    std::sort(uses.begin(), uses.end());
    TermDictionary dictionary;
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> postings;
    for (const auto& [key, posting] : uses) {
      if (dictionary.add(key) == starts.size())
        starts.push_back(static_cast<std::uint32_t>(postings.size()));
      postings.push_back(posting);
    }
    starts.push_back(static_cast<std::uint32_t>(postings.size()));
    stored.threads.term_keys = stored.keep(std::move(dictionary.keys));
    stored.threads.dictionary = stored.keep(std::move(dictionary.slots));
    stored.threads.list_starts = stored.keep(std::move(starts));
    stored.threads.postings = stored.keep(std::move(postings));
  }

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> numbers_;
  std::vector<CommentThread> threads_;
  std::vector<std::uint32_t> of_rows_;
  std::vector<float> shares_;
};

/// Building them again gives the same weights.
inline std::vector<CommentThread> read_threads(const CommentThreadsView& stored) {
  std::vector<TermVector> terms(stored.size());
  for (std::size_t id = 0; id < stored.term_keys.rows; ++id) {
    for (std::uint32_t p = stored.list_starts[id]; p < stored.list_starts[id + 1]; ++p) {
      const auto level = static_cast<float>(stored.postings[p] & full_source_weight);
      terms[stored.postings[p] >> 8].push_back({stored.term_keys[id], level / full_source_weight});
    }
  }
  std::vector<CommentThread> threads;
  for (std::size_t t = 0; t < stored.size(); ++t) {
    threads.push_back({stored.keys[t], stored.versions[t],
                       std::make_shared<const TermVector>(std::move(terms[t]))});
  }
  return threads;
}

}  // namespace topiccomment::detail
