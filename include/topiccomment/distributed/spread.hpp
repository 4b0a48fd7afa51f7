#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/distributed/collectives.hpp"

namespace topiccomment::detail {

/// Messages that have arrived, for as long as anything holds views of them.
using Received = std::shared_ptr<const std::vector<std::string>>;

/// Which rank holds each item of a list. The list has parts, such as articles and then comments,
/// and the ranks hold each part in runs, in their order. A `position` counts through the whole
/// list, and an `index` through this rank's items.
class Spread {
 public:
  /// For a list that needs no map, since one process holds it all.
  Spread() = default;

  /// This rank has `counts[p]` items of part p.
  Spread(Team team, std::span<const std::size_t> counts) : team_(std::move(team)) {
    const std::vector<std::size_t> all = topiccomment::all_gather(team_, counts);
    std::vector<std::size_t> held(team_.size());
    for (std::size_t part = 0; part < counts.size(); ++part) {
      for (std::size_t rank = 0; rank < team_.size(); ++rank) {
        const std::size_t count = all[rank * counts.size() + part];
        runs_.push_back({size_, count, rank, held[rank]});
        size_ += count;
        held[rank] += count;
      }
    }
  }

  const Team& team() const { return team_; }
  /// Whether this process holds every item, and so need fetch none.
  bool is_local() const { return team_.alone(); }
  std::size_t size() const { return size_; }

  /// The same, if each item became `factor` items.
  Spread times(std::size_t factor) const {
    Spread wider = *this;
    wider.size_ *= factor;
    for (Run& run : wider.runs_)
      run = {run.position * factor, run.count * factor, run.rank, run.index * factor};
    return wider;
  }

  /// Calls `visit(position, index)` for each of this rank's items.
  template <std::invocable<std::size_t, std::size_t> Visit>
  void for_each_held(const Visit& visit) const {
    for (const Run& run : runs_) {
      for (std::size_t i = 0; run.rank == team_.rank() && i < run.count; ++i)
        visit(run.position + i, run.index + i);
    }
  }

  /// From a value for each of this rank's items, one for each item of the list.
  template <Plain T>
  std::vector<T> all_gather(const std::vector<T>& mine) const {
    const std::vector<std::string> held = gather_messages(team_, bytes_of<T>(mine));
    std::vector<T> all;
    for (const Run& run : runs_) {
      const std::string_view bytes = held[run.rank];
      append_values(bytes.substr(run.index * sizeof(T), run.count * sizeof(T)), all);
    }
    return all;
  }

  /// Replaces each of this rank's sums over its own items with the sum over the list.
  void sum(std::span<double> sums) const { sum_over(team_, sums); }

  /// Brings this rank the items at `positions`, while the others ask for theirs. An item's owner
  /// calls `write(index, message)`, and this rank calls `read(message)` for each in turn.
  template <std::invocable<std::size_t, MessageWriter&> Write, std::invocable<MessageReader&> Read>
  Received fetch(std::span<const std::size_t> positions, const Write& write,
                 const Read& read) const {
    std::vector<MessageWriter> requests(team_.size());
    for (const std::size_t position : positions) {
      const Run& run = run_of(position);
      requests[run.rank].value(run.index + position - run.position);
    }
    std::vector<MessageWriter> answers;
    for (const std::string& request : send(requests)) {
      MessageWriter& answer = answers.emplace_back();
      for (MessageReader asked(request); !asked.done();) write(asked.value<std::size_t>(), answer);
    }
    Received received = std::make_shared<const std::vector<std::string>>(send(answers));
    std::vector<MessageReader> readers(received->begin(), received->end());
    for (const std::size_t position : positions) read(readers[run_of(position).rank]);
    return received;
  }

 private:
  struct Run {
    std::size_t position;
    std::size_t count;
    std::size_t rank;
    std::size_t index;
  };

  const Run& run_of(std::size_t position) const {
    require(position < size_, "there is no item ", position, " among ", size_);
    return *(std::ranges::upper_bound(runs_, position, {}, &Run::position) - 1);
  }

  std::vector<std::string> send(const std::vector<MessageWriter>& to_each) const {
    std::vector<std::string_view> messages;
    for (const MessageWriter& message : to_each) messages.emplace_back(message.bytes);
    return all_to_all(team_, messages);
  }

  Team team_;
  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

}  // namespace topiccomment::detail
