#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "topiccomment/core/device.hpp"
#include "topiccomment/core/sparse_matrix.hpp"
#include "topiccomment/distributed/spread_rows.hpp"

namespace topiccomment {
namespace detail {

/// An array that is filled on the host and read on the device. The first upload makes room there.
template <Plain U, Device D>
struct Staged {
  explicit Staged(std::size_t most) : capacity(most) { host.reserve(most); }
  void upload(const D& device) {
    if (resident.size() < capacity) resident = DeviceBuffer<U, D>(capacity, memory_of(device));
    device.upload(resident.data(), std::span<const U>(host));
  }

  std::size_t capacity;
  std::vector<U> host;
  DeviceBuffer<U, D> resident;
};

template <Device D>
struct StagedCsr {
  StagedCsr(std::size_t rows, std::size_t entries)
      : offsets(rows + 1), indices(entries), values(entries) {}
  void upload(const D& device) {
    offsets.upload(device);
    indices.upload(device);
    values.upload(device);
  }
  CsrView<Scalar<D>> view() const {
    return {offsets.resident.data(), indices.resident.data(), values.resident.data()};
  }

  Staged<std::uint32_t, D> offsets;
  Staged<std::uint32_t, D> indices;
  Staged<Scalar<D>, D> values;
};

}  // namespace detail

/// Whether one batch may hold a row twice, which needs more room.
enum class Rows { distinct, may_repeat };

/// Brings chosen rows of a corpus to the device, `size` at a time. Its buffers are sized once for
/// the longest rows, so loading allocates nothing and `view` never changes. The corpus must
/// outlive it.
template <Device D>
class SparseBatch {
 public:
  using T = Scalar<D>;

  /// Throws ArgumentError if `size` is 0, or the corpus has too few rows.
  SparseBatch(const D& device, const SparseMatrix<T>& corpus, std::size_t size,
              Rows rows = Rows::distinct)
      : SparseBatch(device, detail::SpreadRows<T>(corpus), size, rows) {}

  SparseBatch(const D& device, const detail::SpreadRows<T>& corpus, std::size_t size,
              Rows rows = Rows::distinct)
      : device_(device),
        corpus_(corpus),
        size_(size),
        most_entries_(longest_batch(rows)),
        most_touched_(std::min(most_entries_, corpus.cols())),
        by_document_(size, most_entries_),
        by_word_(most_touched_, most_entries_),
        touched_(most_touched_),
        touched_count_(device),
        cursors_(corpus.cols()) {
    upload();  // so that a view is valid from the start
  }

  /// Throws ArgumentError unless `rows` are `size` rows of the corpus, and fit its buffers.
  void load(std::span<const std::size_t> rows) {
    gather(rows);
    send();
  }

  /// Multiplies each entry by `factor(row of the batch, column)`, and leaves it out if that is 0.
  template <std::invocable<std::size_t, std::uint32_t> Factor>
  void load(std::span<const std::size_t> rows, const Factor& factor) {
    gather(rows);
    reweigh(0, size_, [&](std::size_t row, std::uint32_t column, T value) -> T {
      return factor(row, column) * value;
    });
    send();
  }

  /// Replaces each entry by `weight(row of the batch, column, value)`, which the device's host
  /// threads call, and leaves out a 0.
  template <std::invocable<std::size_t, std::uint32_t, T> Weight>
  void load_reweighted(std::span<const std::size_t> rows, const Weight& weight) {
    gather(rows);
    device_.host_threads().for_tiles(
        size_, 16, [&](detail::Tile tile) { reweigh(tile.begin, tile.end, weight); });
    send();
  }

  /// Those in the batch, rising, on the host.
  std::span<const std::uint32_t> words() const { return touched_.host; }

  /// The word of each entry, document by document, on the host.
  std::span<const std::uint32_t> entry_words() const { return by_document_.indices.host; }

  SparseBatchView<T> view() const {
    return {size_,
            corpus_.cols(),
            by_document_.view(),
            by_word_.view(),
            {touched_.resident.data(), touched_count_.pointer(), most_touched_}};
  }

 private:
  void upload() {
    by_document_.upload(device_);
    by_word_.upload(device_);
    touched_.upload(device_);
    touched_count_.set(static_cast<std::uint32_t>(touched_.host.size()));
  }

  std::size_t longest_batch(Rows rows) const {
    std::vector<std::uint32_t> lengths = corpus_.row_lengths();
    const std::size_t different = rows == Rows::distinct ? size_ : 1;
    detail::require(size_ >= 1 && different <= lengths.size(), "SparseBatch: cannot take ", size_,
                    " of ", lengths.size(), " rows");
    const auto end = lengths.begin() + static_cast<std::ptrdiff_t>(different);
    std::nth_element(lengths.begin(), end - 1, lengths.end(), std::greater{});
    const std::size_t entries =
        std::accumulate(lengths.begin(), end, std::size_t{0}) * (size_ / different);
    detail::require(entries < std::numeric_limits<std::int32_t>::max(),
                    "SparseBatch: a batch could hold 2^31 words or more; use a smaller one");
    return std::max<std::size_t>(entries, 1);
  }

  void gather(std::span<const std::size_t> wanted) {
    detail::require(wanted.size() == size_, "SparseBatch: ", wanted.size(), " rows given, not ",
                    size_);
    const auto fetched = corpus_.fetch(wanted);
    const SparseMatrix<T>& from = *fetched.matrix;
    const std::span<const std::size_t> rows = fetched.rows;
    auto& offsets = by_document_.offsets.host;
    offsets.assign(1, 0);
    for (const std::size_t row : rows) {
      detail::require(row < from.rows() && offsets.back() + from.row(row).size() <= most_entries_,
                      "SparseBatch: row ", row, " is outside the corpus or repeated");
      __builtin_prefetch(from.row(row).data());
      offsets.push_back(offsets.back() + static_cast<std::uint32_t>(from.row(row).size()));
    }
    by_document_.indices.host.resize(offsets.back());
    by_document_.values.host.resize(offsets.back());
    std::size_t i = 0;
    for (const std::size_t row : rows) {
      for (const auto& entry : from.row(row)) {
        by_document_.indices.host[i] = entry.column;
        by_document_.values.host[i++] = entry.value;
      }
    }
  }

  template <std::invocable<std::size_t, std::uint32_t, T> Weight>
  void reweigh(std::size_t first, std::size_t end, const Weight& weight) {
    const auto& offsets = by_document_.offsets.host;
    auto& values = by_document_.values.host;
    for (std::size_t row = first; row < end; ++row) {
      for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i)
        values[i] = weight(row, by_document_.indices.host[i], values[i]);
    }
  }

  void send() {
    drop_zeros();
    transpose();
    upload();
  }

  /// With no branch, which half of an excerpt's entries would take.
  void drop_zeros() {
    auto& offsets = by_document_.offsets.host;
    auto& words = by_document_.indices.host;
    auto& values = by_document_.values.host;
    std::uint32_t kept = 0;
    for (std::size_t row = 1, i = 0; row <= size_; offsets[row++] = kept) {
      for (; i < offsets[row]; ++i) {
        words[kept] = words[i];
        kept += (values[kept] = values[i]) != 0;
      }
    }
    words.resize(kept);
    values.resize(kept);
  }

  /// A counting sort by word. Each word's documents stay in order, which fixes the order of sums.
  void transpose() {
    const auto& words = by_document_.indices.host;
    auto& offsets = by_word_.offsets.host;
    std::fill(cursors_.begin(), cursors_.end(), 0);
    for (const std::uint32_t word : words) ++cursors_[word];

    touched_.host.clear();
    if (size_ == 1) {  // its words rise already, so a lone query need not read the vocabulary
      touched_.host.assign(words.begin(), words.end());
    } else {
      touched_.host.resize(std::min(words.size(), cursors_.size()));
      std::size_t count = 0;
      for (std::uint32_t word = 0; word < cursors_.size() && count < touched_.host.size(); ++word) {
        touched_.host[count] = word;
        count += cursors_[word] != 0;
      }
      touched_.host.resize(count);
    }

    offsets.assign(1, 0);
    for (const std::uint32_t word : touched_.host) {
      const std::uint32_t start = offsets.back();
      offsets.push_back(start + cursors_[word]);
      cursors_[word] = start;
    }

    by_word_.indices.host.resize(words.size());
    by_word_.values.host.resize(words.size());
    const auto& starts = by_document_.offsets.host;
    for (std::uint32_t document = 0; document < size_; ++document) {
      for (std::size_t i = starts[document]; i < starts[document + 1]; ++i) {
        const std::uint32_t place = cursors_[words[i]]++;
        by_word_.indices.host[place] = document;
        by_word_.values.host[place] = by_document_.values.host[i];
      }
    }
  }

  D device_;
  detail::SpreadRows<T> corpus_;
  std::size_t size_;
  std::size_t most_entries_;
  std::size_t most_touched_;
  detail::StagedCsr<D> by_document_;
  detail::StagedCsr<D> by_word_;
  detail::Staged<std::uint32_t, D> touched_;
  DeviceValue<std::uint32_t, D> touched_count_;
  std::vector<std::uint32_t> cursors_;
};

}  // namespace topiccomment
