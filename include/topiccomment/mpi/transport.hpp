#pragma once

#include <mpi.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/distributed/team.hpp"

namespace topiccomment::detail {

/// A team's calls as MPI's, on a communicator of its own. A failure of MPI ends the job.
class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(MPI_Comm ranks) {
    MPI_Comm_dup(ranks, &ranks_);
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }
  ~MpiTransport() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&ranks_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  std::size_t size() const override { return static_cast<std::size_t>(size_); }

  void sum(std::span<float> values) override { sum_as(values, MPI_FLOAT); }
  void sum(std::span<double> values) override { sum_as(values, MPI_DOUBLE); }

  std::vector<std::string> all_to_all(std::span<const std::string_view> to_each) override {
    std::vector<std::uint64_t> lengths;
    for (const std::string_view message : to_each) lengths.push_back(message.size());
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, lengths.data(), 1, MPI_UINT64_T, ranks_);

    std::vector<std::string> from_each(size());
    std::vector<MPI_Request> requests;
    for (std::size_t other = 0; other < size(); ++other) {
      const auto peer = static_cast<int>(other);
      from_each[other].resize(lengths[other]);
      in_pieces(lengths[other], [&](std::size_t first, int count) {
        MPI_Irecv(&from_each[other][first], count, MPI_BYTE, peer, 0, ranks_,
                  &requests.emplace_back());
      });
      in_pieces(to_each[other].size(), [&](std::size_t first, int count) {
        MPI_Isend(&to_each[other][first], count, MPI_BYTE, peer, 0, ranks_,
                  &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return from_each;
  }

 private:
  /// MPI counts in ints.
  template <std::invocable<std::size_t, int> Work>
  static void in_pieces(std::size_t total, const Work& work) {
    constexpr std::size_t piece = std::size_t{1} << 28;
    for (std::size_t first = 0; first < total; first += piece)
      work(first, static_cast<int>(std::min(piece, total - first)));
  }

  template <std::floating_point T>
  void sum_as(std::span<T> values, MPI_Datatype type) {
    in_pieces(values.size(), [&](std::size_t first, int count) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first], count, type, MPI_SUM, ranks_);
    });
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace topiccomment::detail
