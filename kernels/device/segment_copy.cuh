#pragma once

// Segments and masks in device memory, each as one allocation, and how much of them fits there.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "context.cuh"
#include "topiccomment/core/score/search.hpp"

namespace topiccomment::detail::cuda {

/// Lays arrays out one after another in a block of device memory. Go through them twice: with no
/// block, to learn its size, and then with it.
class Packer {
 public:
  using Write = std::function<void(std::size_t offset, std::span<const std::byte>)>;

  Packer() = default;
  Packer(const std::byte* block, Write write) : block_(block), write_(std::move(write)) {}

  std::size_t bytes() const { return bytes_; }

  /// The same array on the device. Its data is null if it is empty.
  template <Plain T>
  Column<T> add(Column<T> host) {
    const std::size_t offset = bytes_;
    bytes_ += round_up(host.size() * sizeof(T), alignment);
    if (block_ == nullptr || host.size() == 0) return {nullptr, host.rows, host.cols};
    write_(offset, std::as_bytes(host.elements()));
    return {reinterpret_cast<const T*>(block_ + offset), host.rows, host.cols};
  }
  template <Plain T>
  Column<T> add(const std::vector<T>& host) {
    return add(Column<T>{host.data(), host.size(), 1});
  }

 private:
  const std::byte* block_ = nullptr;
  Write write_;
  std::size_t bytes_ = 0;
};

struct SegmentArrays {
  RowsView rows;
  ScreensView screens;
  ByName<Column<float>> biases;
};

inline SegmentArrays pack(Packer& packer, const ScoredRows& segment) {
  SegmentArrays arrays{segment.rows, segment.screens, segment.biases};
  // No kernel reads these.
  arrays.rows.keys = {};
  arrays.rows.dictionary = arrays.screens.families = {};
  arrays.screens.bitmap_weights = arrays.screens.coarse.centroids =
      arrays.screens.fine.centroids = {};
  for_each_array(arrays.rows, arrays.screens,
                 [&](std::string_view /*name*/, auto& array) { array = packer.add(array); });
  for (auto& bias : arrays.biases) bias.second = packer.add(bias.second);
  return arrays;
}

inline const std::uint64_t* pack(Packer& packer, const RowMask& mask) {
  return packer.add(mask.words).data;
}

template <class T>
concept SegmentOrMask = std::same_as<T, ScoredRows> || std::same_as<T, RowMask>;

template <SegmentOrMask Host>
std::size_t packed_bytes(const Host& host) {
  Packer measure;
  pack(measure, host);
  return measure.bytes();
}

/// What a `device_copy` points to.
template <SegmentOrMask Host>
class CopyOf {
 public:
  CopyOf(Context& context, const Host& host) : memory_(packed_bytes(host), context.memory()) {
    Packer packer(memory_.data(), [&](std::size_t offset, std::span<const std::byte> bytes) {
      context.upload(memory_.data() + offset, bytes);
    });
    arrays = pack(packer, host);
  }

  decltype(pack(std::declval<Packer&>(), std::declval<const Host&>())) arrays{};

 private:
  Buffer<std::byte, Memory> memory_;
};

/// The device memory that some segments and their masks take.
struct Footprint {
  explicit Footprint(std::span<const MaskedRows> segments) {
    const auto count = [&](const auto& host) {
      const std::size_t bytes = packed_bytes(host);
      all += bytes;
      if (!host.device_copy) missing += bytes;
    };
    for (const MaskedRows& part : segments) {
      count(*part.segment);
      if (part.mask) count(*part.mask);
    }
  }

  std::size_t all = 0;
  std::size_t missing = 0;  ///< Of those not yet on the card.
};

/// How many of the first segments make a part for which at most `bytes` must be sent.
inline std::size_t segments_within(std::size_t bytes, std::span<const MaskedRows> segments) {
  std::size_t rows = 0;
  std::size_t sent = 0;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    rows += segments[s].segment->size();
    sent += Footprint(segments.subspan(s, 1)).missing;
    if (rows > most_pass_rows || sent > bytes) return s;
  }
  return segments.size();
}

/// The rows of `whole` from `first`, in as many groups as fit in `bytes` but at least one. They
/// come without the screens, which are not laid out by row, so only the first rung can search them.
inline MaskedRows cut_rows(std::size_t bytes, const MaskedRows& whole, std::size_t first) {
  const RowsView& rows = whole.segment->rows;
  const std::size_t a_row = sizeof(std::int16_t) * rows.dense.cols +
                            sizeof(float) * (4 + whole.segment->biases.size()) + 1;
  std::size_t end = std::min(first + group_rows, rows.size());
  while (end < rows.size()) {
    const std::size_t next = std::min(end + group_rows, rows.size());
    const std::size_t terms = rows.starts[next] - rows.starts[first];
    if ((next - first) * a_row + terms * sizeof(std::uint32_t) > bytes) break;
    end = next;
  }
  const std::size_t count = end - first;
  std::vector<std::uint32_t> starts(rows.starts.row(first), rows.starts.row(end + 1));
  for (std::uint32_t& start : starts) start -= rows.starts[first];

  const auto some = std::make_shared<ScoredRows>();
  some->rows = rows;
  some->rows.terms = rows.terms.slice(rows.starts[first], starts.back());
  some->rows.starts = some->keep(std::move(starts));
  some->rows.dense = rows.dense.slice(first, count);
  some->rows.dense_scales = rows.dense_scales.slice(first, count);
  some->threads = whole.segment->threads;
  if (rows.threads.rows > 0) {
    some->rows.threads = rows.threads.slice(first, count);
    some->rows.source_shares = rows.source_shares.slice(first, count);
  }
  for (const auto& [name, bias] : whole.segment->biases)
    some->biases[name] = bias.slice(first, count);
  if (!whole.mask) return {some};
  const auto mask = std::make_shared<RowMask>(count);
  std::copy_n(&whole.mask->words[first / group_rows], mask->words.size(), mask->words.begin());
  return {some, mask};
}

}  // namespace topiccomment::detail::cuda
