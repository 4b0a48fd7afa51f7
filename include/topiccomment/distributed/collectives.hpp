#pragma once

// What a team's ranks work out together. Each is also right for a process by itself.

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/distributed/message.hpp"
#include "topiccomment/distributed/team.hpp"

namespace topiccomment::detail {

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

/// Every rank's values, joined in the order of the ranks.
template <Plain T>
std::vector<T> gather(const Team& team, std::span<const T> mine) {
  std::vector<T> all;
  for (const std::string& bytes : gather_messages(team, bytes_of(mine))) append_values(bytes, all);
  return all;
}

/// The `message` of rank `from`, on every rank.
inline std::string broadcast(const Team& team, std::size_t from, std::string_view message) {
  return std::move(gather_messages(team, team.rank() == from ? message : "")[from]);
}

/// Calls `read` with each other rank's message, holding one at a time.
template <std::invocable<MessageReader&> Read>
void hear_others(const Team& team, std::string_view mine, const Read& read) {
  for (std::size_t from = 0; from < team.size(); ++from) {
    const std::string message = broadcast(team, from, mine);
    MessageReader reader(message);
    if (from != team.rank()) read(reader);
  }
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
  const std::vector<std::size_t> counts = gather<std::size_t>(team, {&count, 1});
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

}  // namespace topiccomment::detail
