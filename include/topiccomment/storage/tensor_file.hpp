#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/storage/tensor_writer.hpp"

namespace topiccomment::detail {

/// A StringTable in a file.
struct StringsView {
  std::span<const std::uint8_t> bytes;
  std::span<const std::uint64_t> offsets;

  std::size_t size() const { return offsets.size() - 1; }
};

/// Reads what TensorWriter wrote, in place. Opening checks only the header; callers `verify` what
/// they read, and each block is checked once. Safe from many threads. Throws FileError.
class TensorFile {
 public:
  TensorFile(SharedBytes file, std::string source, Format format)
      : file_(std::move(file)), source_(std::move(source)) {
    const Bytes all = file_.bytes;
    const Bytes header = safetensors_header(all, source_, format.name);
    read_description(as_text(header), source_, [&](const Json& description) {
      const Json metadata = description.value("__metadata__", Json());
      version_ = format.check(metadata, source_);
      settings_ = metadata.at("settings").get<std::string>();
      entries_ = read_tensors(description, after_header(all, header), source_);
    });

    checksums_ = entry("checksums").bytes;
    covered_ = all.first(static_cast<std::size_t>(checksums_.data() - all.data()));
    verified_ = std::vector<std::atomic<bool>>(ceil_div(covered_.size(), checksum_block));
    require_intact(covered_.size() + checksums_.size() == all.size() &&
                       checksums_.size() == verified_.size() * sizeof(std::uint64_t),
                   source_, "its length is wrong");
    verify(header);
  }

  const std::string& source() const { return source_; }
  const std::string& settings() const { return settings_; }
  unsigned version() const { return version_; }
  Bytes bytes() const { return file_.bytes; }
  const SharedBytes& shared_bytes() const { return file_; }
  const std::shared_ptr<const void>& owner() const { return file_.owner; }
  void release_pages() const { file_.release_pages(); }
  /// Stands for the whole content.
  std::string fingerprint() const { return hexadecimal(checksum(checksums_)); }

  /// A tensor with one dimension comes as a column. It is not verified yet.
  template <Element T>
  MatrixView<const T> matrix(const std::string& name) const {
    const Tensor& found = entry(name);
    const auto [rows, cols] = found.matrix_shape();
    const std::size_t count = found.bytes.size() / sizeof(T);
    require_intact(found.dtype == dtype_name<T>() && (rows == 0 || cols <= count / rows) &&
                       rows * cols * sizeof(T) == found.bytes.size() &&
                       reinterpret_cast<std::uintptr_t>(found.bytes.data()) % sizeof(T) == 0,
                   source_, "tensor ", name, " has the wrong type or size");
    return {reinterpret_cast<const T*>(found.bytes.data()), rows, cols};
  }

  template <Element T>
  MatrixView<const T> matrix(const std::string& name, Shape expected) const {
    const MatrixView<const T> found = matrix<T>(name);
    require_intact(found.shape() == expected, source_, "tensor ", name, " is ", found.shape(),
                   ", not ", expected);
    return found;
  }

  StringsView strings(const std::string& name) const {
    const StringsView view{matrix<std::uint8_t>(name + ".bytes").elements(),
                           matrix<std::uint64_t>(name + ".offsets").elements()};
    require_intact(!view.offsets.empty(), source_, "tensor ", name, " has no offsets");
    return view;
  }

  /// One string of a table, verified.
  std::string_view string(const StringsView& table, std::size_t index) const {
    const auto range = verified(table.offsets.subspan(index, 2));
    require_intact(range[0] <= range[1] && range[1] <= table.bytes.size(), source_,
                   "a string is out of bounds");
    const Bytes text = std::as_bytes(table.bytes.subspan(range[0], range[1] - range[0]));
    verify(text);
    return as_text(text);
  }

  std::vector<std::string> all_strings(const std::string& name) const {
    const StringsView table = strings(name);
    std::vector<std::string> all;
    for (std::size_t i = 0; i < table.size(); ++i) all.emplace_back(string(table, i));
    return all;
  }

  bool has(const std::string& name) const { return entries_.contains(name); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto& item : entries_) all.push_back(item.first);
    return all;
  }

  void verify_all() const { verify(covered_); }

  template <Element T>
  std::span<const T> verified(std::span<const T> values) const {
    verify(std::as_bytes(values));
    return values;
  }

  /// `part` must lie in this file.
  void verify(Bytes part) const {
    const auto first = static_cast<std::size_t>(part.data() - covered_.data());
    const std::size_t end = std::min(first + part.size(), covered_.size());
    for (std::size_t block = first / checksum_block; block * checksum_block < end; ++block) {
      if (verified_[block]) continue;
      const std::size_t start = block * checksum_block;
      std::uint64_t expected = 0;
      std::memcpy(&expected, &checksums_[block * sizeof expected], sizeof expected);
      const Bytes bytes =
          covered_.subspan(start, std::min(checksum_block, covered_.size() - start));
      require_intact(checksum(bytes) == expected, source_, "the checksum of the block at byte ",
                     start, " is wrong");
      verified_[block] = true;
    }
  }

 private:
  const Tensor& entry(const std::string& name) const {
    const auto found = entries_.find(name);
    require_intact(found != entries_.end(), source_, "tensor ", name, " is missing");
    return found->second;
  }

  SharedBytes file_;
  std::string source_;
  std::string settings_;
  unsigned version_ = 0;
  std::map<std::string, Tensor> entries_;
  Bytes covered_;
  Bytes checksums_;
  mutable std::vector<std::atomic<bool>> verified_;
};

}  // namespace topiccomment::detail
