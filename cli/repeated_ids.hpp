#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "input.hpp"
#include "topiccomment/commenter/comment_rules.hpp"
#include "topiccomment/distributed/collectives.hpp"

namespace cli {

namespace tc = topiccomment;

/// Finds, in the ranks' first pass, the comments that wrongly repeat an id. Each rank can then
/// refuse or skip them as one process would, though it has kept only its share of the ids.
class RepeatedIds {
 public:
  explicit RepeatedIds(tc::Team team) : team_(std::move(team)) {}

  /// It refers to this object.
  FirstPass first_pass() {
    const auto look = [this](const tc::Record& record) {
      for (const tc::Comment& comment : record.comments) meet(comment);
    };
    const auto done = [this] {
      kept_ = Ids();
      repeats_ = tc::all_gather<std::size_t>(team_, repeats_);
      std::ranges::sort(repeats_);
    };
    return {look, done};
  }

  bool any() const { return !repeats_.empty(); }

  /// For the comment that `position` others come before.
  bool is_repeat(std::size_t position) const {
    return std::ranges::binary_search(repeats_, position);
  }

 private:
  using Ids = std::unordered_set<std::string>;

  void meet(const tc::Comment& comment) {
    const std::size_t position = met_++;
    const std::string id = tc::index_id(comment);
    if (std::hash<std::string>()(id) % team_.size() != team_.rank()) return;
    try {
      tc::require_storable(comment);
    } catch (const tc::InputError&) {
      return;  // it will be refused, and so leaves its id free
    }
    if (!kept_.insert(id).second && !tc::is_named_by_text(comment)) repeats_.push_back(position);
  }

  tc::Team team_;
  std::size_t met_ = 0;
  Ids kept_;
  std::vector<std::size_t> repeats_;
};

}  // namespace cli
