#pragma once

// A team whose ranks are threads, so that its tests need no MPI and run under the sanitizers.

#include <algorithm>
#include <barrier>
#include <future>
#include <memory>
#include <vector>

#include "topiccomment/distributed/collectives.hpp"

namespace support {

class ThreadTransport : public topiccomment::detail::Transport {
 public:
  struct Table {
    explicit Table(std::size_t ranks) : meeting(static_cast<std::ptrdiff_t>(ranks)), sent(ranks) {}
    std::barrier<> meeting;
    std::vector<std::span<const std::string_view>> sent;
    std::atomic<bool> deserted = false;
  };
  struct Deserted {};

  ThreadTransport(Table& table, std::size_t rank) : table_(table), rank_(rank) {}

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return table_.sent.size(); }
  void sum(std::span<float> values) override { add_up(values); }
  void sum(std::span<double> values) override { add_up(values); }

  std::vector<std::string> all_to_all(std::span<const std::string_view> to_each) override {
    table_.sent[rank_] = to_each;
    table_.meeting.arrive_and_wait();
    if (table_.deserted) throw Deserted{};
    std::vector<std::string> received;
    for (const auto& messages : table_.sent) received.emplace_back(messages[rank_]);
    table_.meeting.arrive_and_wait();
    return received;
  }

 private:
  template <class T>
  void add_up(std::span<T> values) {
    const auto parts = all_to_all(std::vector(size(), topiccomment::detail::bytes_of<T>(values)));
    std::ranges::fill(values, T{0});
    for (const std::string& bytes : parts) {
      std::vector<T> part;
      topiccomment::detail::append_values(bytes, part);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += part.at(i);
    }
  }

  Table& table_;
  std::size_t rank_;
};

/// What `work(team)` returns on each rank. If a rank throws, so does this. Catch2's macros are not
/// safe inside `work`.
template <class Work>
auto on_ranks(std::size_t ranks, const Work& work) {
  using Result = std::invoke_result_t<Work, topiccomment::Team>;
  ThreadTransport::Table table(ranks);
  const auto run = [&](std::size_t rank) {
    const std::shared_ptr<void> leave(nullptr, [&](void* /*none*/) {
      table.deserted = true;
      table.meeting.arrive_and_drop();
    });
    return work(topiccomment::Team(std::make_shared<ThreadTransport>(table, rank)));
  };
  std::vector<std::future<Result>> running;
  for (std::size_t rank = 0; rank < ranks; ++rank)
    running.push_back(std::async(std::launch::async, run, rank));
  std::vector<Result> results;
  for (auto& rank : running) {
    try {
      results.push_back(rank.get());
    } catch (const ThreadTransport::Deserted&) {  // the rank that left has the cause
    }
  }
  topiccomment::detail::require(results.size() == ranks, "a rank left while others waited for it");
  return results;
}

}  // namespace support
