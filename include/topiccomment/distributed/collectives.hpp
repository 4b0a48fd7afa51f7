#pragma once

// What a team's ranks work out together. Each is also right for a process by itself.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/distributed/message.hpp"
#include "topiccomment/distributed/team.hpp"

namespace topiccomment {
namespace detail {

template <std::floating_point T, std::size_t N>
void sum_over(const Team& team, std::span<T, N> values) {
  if (!team.alone()) team.transport().sum(values);
}

/// Exact below 2^53.
inline std::size_t total_over(const Team& team, std::size_t count) {
  auto total = static_cast<double>(count);
  sum_over(team, std::span(&total, 1));
  return static_cast<std::size_t>(total);
}

/// No rank returns from it before all have called it.
inline bool all_agree(const Team& team, bool yes) { return total_over(team, yes ? 0 : 1) == 0; }

/// Sends `to_each[r]` to rank r, and returns what each rank sent to this one.
inline std::vector<std::string> all_to_all(const Team& team,
                                           std::span<const std::string_view> to_each) {
  return team.alone() ? std::vector{std::string(to_each[0])} : team.transport().all_to_all(to_each);
}

/// Every rank's message, on every rank.
inline std::vector<std::string> gather_messages(const Team& team, std::string_view mine) {
  return all_to_all(team, std::vector(team.size(), mine));
}

/// Counts that each rank keeps of its own documents, and that can be added up.
template <class C>
concept Counter = requires(C& counter, MessageWriter& mine, MessageReader& theirs) {
  std::as_const(counter).write(mine);
  counter.add(theirs);
};

/// Adds the other ranks' counts to this one's, holding one of their messages at a time.
template <Counter C>
void all_reduce(const Team& team, C& counter) {
  if (team.alone()) return;
  MessageWriter mine;
  counter.write(mine);
  for (std::size_t from = 0; from < team.size(); ++from) {
    const bool sends = from == team.rank();
    const auto messages = gather_messages(team, sends ? std::string_view(mine.bytes) : "");
    MessageReader theirs(messages[from]);
    if (!sends) counter.add(theirs);
  }
}

}  // namespace detail

/// Every rank's values, joined in the order of the ranks, on every rank.
template <Plain T>
std::vector<T> all_gather(const Team& team, std::span<const T> mine) {
  std::vector<T> all;
  for (const std::string& bytes : detail::gather_messages(team, detail::bytes_of(mine)))
    detail::append_values(bytes, all);
  return all;
}

/// Each rank's one value, on every rank.
template <Plain T>
std::vector<T> all_gather_one(const Team& team, const T& mine) {
  return all_gather<T>(team, {&mine, 1});
}

/// Rank 0's strings, on every rank. Those that the others pass are ignored.
inline std::vector<std::string> broadcast(const Team& team, std::span<const std::string> strings) {
  detail::MessageWriter sent;
  for (const std::string& one : strings.first(team.leads() ? strings.size() : 0)) sent.text(one);
  const std::vector<std::string> messages = detail::gather_messages(team, sent.bytes);
  std::vector<std::string> received;
  for (detail::MessageReader message(messages[0]); !message.done();)
    received.emplace_back(message.text());
  return received;
}

namespace detail {

/// The ids that any rank has, rising. Many ranks repeat most of them, so marking beats sorting.
inline std::vector<std::uint32_t> united(const Team& team, std::span<const std::uint32_t> mine) {
  std::vector<std::uint8_t> marks;
  for (const std::uint32_t id : all_gather(team, mine)) {
    if (id >= marks.size()) marks.resize(std::size_t{id} + 1);
    marks[id] = 1;
  }
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < marks.size(); ++id) {
    if (marks[id] != 0) ids.push_back(id);
  }
  return ids;
}

/// Passes `value` through each rank's `step` in their order, and gives all the last one's result.
template <Plain T, std::invocable<T> Step>
T fold_over(const Team& team, T value, const Step& step) {
  for (std::size_t rank = 0; rank < team.size(); ++rank)
    value = all_gather_one<T>(team, rank == team.rank() ? step(value) : value)[rank];
  return value;
}

/// One rank's run of a list that the team holds in the order of its ranks.
struct Share {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t total = 0;  ///< The whole list's length.

  bool holds(std::size_t position) const { return position - first < count; }
  template <std::destructible T>
  std::span<T> of(std::span<T> all) const {
    return all.subspan(first, count);
  }
};

/// For a list of which this rank has `count` items.
inline Share find_share(const Team& team, std::size_t count) {
  if (team.alone()) return {0, count, count};
  const std::vector<std::size_t> counts = all_gather_one(team, count);
  Share share{.count = count};
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    if (rank == team.rank()) share.first = share.total;
    share.total += counts[rank];
  }
  return share;
}

/// For `total` items dealt as evenly as can be. It asks no other rank.
inline Share even_share(const Team& team, std::size_t total) {
  const std::size_t first = total * team.rank() / team.size();
  return {first, total * (team.rank() + 1) / team.size() - first, total};
}

}  // namespace detail
}  // namespace topiccomment
