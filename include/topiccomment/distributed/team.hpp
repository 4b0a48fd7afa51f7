#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace topiccomment {
namespace detail {

/// What joins a team's ranks. Every rank must make the same calls in the same order.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  /// Replaces each value with its sum over the ranks, the same on all.
  virtual void sum(std::span<float> values) = 0;
  virtual void sum(std::span<double> values) = 0;
  /// Sends `to_each[r]` to rank r, and returns what each rank sent to this one.
  virtual std::vector<std::string> all_to_all(std::span<const std::string_view> to_each) = 0;
};

}  // namespace detail

/// The processes, or ranks, that share one job; mpi/session.hpp makes one. It is a cheap handle.
/// A call that is given a team must be made by every rank, from one thread at a time.
class Team {
 public:
  /// One process by itself.
  Team() = default;
  explicit Team(std::shared_ptr<detail::Transport> transport)
      : rank_(transport->rank()), size_(transport->size()), transport_(std::move(transport)) {}

  std::size_t rank() const { return rank_; }
  std::size_t size() const { return size_; }
  bool alone() const { return size_ == 1; }
  /// Rank 0 does what only one should, such as writing a file.
  bool leads() const { return rank_ == 0; }

  detail::Transport& transport() const { return *transport_; }

 private:
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  std::shared_ptr<detail::Transport> transport_;
};

}  // namespace topiccomment
