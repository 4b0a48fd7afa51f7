#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

#include "topiccomment/core/score/query.hpp"
#include "topiccomment/core/top_k.hpp"

namespace topiccomment::detail {

/// The order in which hits are tried. A hit's priority is its score, less a tenth for each comment
/// that its thread has in the list already. So a thread gives way to others that are close, and to
/// none that are far behind. With a cap on a thread's comments, the priority is just the score.
class HitQueue {
 public:
  explicit HitQueue(std::optional<std::size_t> cap) : cap_(cap) {}

  /// Hits are known by their places in the search's list, and come in that order.
  void push(std::size_t place, float score, std::uint64_t thread) {
    if (thread == no_thread) return heads_.push({{place, score}, thread});
    Line& line = lines_[thread];
    line.waiting.push_back({place, score});
    if (line.waiting.size() == line.next + 1) offer_head(thread);
  }

  /// The next hit's place and priority, unless that is below `unseen`, the most that a hit which is
  /// not yet pushed could have.
  std::optional<Hit> next(float unseen) const {
    if (heads_.empty() || heads_.top().hit.score < unseen) return std::nullopt;
    return heads_.top().hit;
  }

  /// Drops that hit, which has joined the list or been turned down.
  void pop(bool listed) {
    const std::uint64_t thread = heads_.top().thread;
    heads_.pop();
    if (thread == no_thread) return;
    Line& line = lines_[thread];
    line.listed += listed;
    if (++line.next < line.waiting.size()) offer_head(thread);
  }

 private:
  static constexpr float kept_share = 0.9F;

  struct Line {
    std::vector<Hit> waiting;
    std::size_t next = 0;
    std::size_t listed = 0;
  };

  struct Head {
    Hit hit;
    std::uint64_t thread;

    bool operator<(const Head& other) const { return ranks_before(other.hit, hit); }
  };

  void offer_head(std::uint64_t thread) {
    const Line& line = lines_[thread];
    if (line.listed == cap_) return;
    Hit hit = line.waiting[line.next];
    if (!cap_)
      hit.score -=
          std::abs(hit.score) * (1 - std::pow(kept_share, static_cast<float>(line.listed)));
    heads_.push({hit, thread});
  }

  std::optional<std::size_t> cap_;
  std::unordered_map<std::uint64_t, Line> lines_;
  std::priority_queue<Head> heads_;  ///< Each thread's best, and every hit that has no thread.
};

}  // namespace topiccomment::detail
