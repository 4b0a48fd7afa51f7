#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/core/matrix.hpp"
#include "topiccomment/storage/file.hpp"
#include "topiccomment/storage/json.hpp"

namespace topiccomment {
namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// NumPy's header is a Python dictionary; these few changes make it JSON.
inline std::string npy_header_as_json(std::string_view header) {
  std::string json;
  for (const char c : header) {
    if ((c == ')' || c == '}') && json.ends_with(',')) json.pop_back();
    constexpr std::string_view from = "'()TF";
    constexpr std::string_view to = "\"[]tf";
    const std::size_t change = from.find(c);
    if (c != ' ') json += change == std::string_view::npos ? c : to[change];
  }
  return json;
}

/// IEEE half precision: a sign, five bits of exponent and ten of fraction.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    float size = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)),
                            std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VALF : std::numeric_limits<float>::quiet_NaN();
    return bits >> 15 == 0 ? size : -size;
  }
};

}  // namespace detail

/// A NumPy .npy file of float16, float32 or float64 vectors, one a row; a single vector is one row.
/// Float32 in C order is mapped and not copied.
class NpyFile {
 public:
  /// Throws FileError if the file is missing, damaged or holds something else.
  explicit NpyFile(const std::filesystem::path& path) : file_(detail::map_file(path)) {
    using detail::require;
    const std::string source = path.string();
    const std::string_view all = detail::as_text(file_.bytes);
    require<FileError>(all.size() >= 12 && all.starts_with(detail::npy_magic), source,
                       ": is not a .npy file; write one with numpy.save");
    const std::size_t start = all[6] == 1 ? 10 : 12;  // later versions have a longer length
    std::uint32_t length = 0;
    std::memcpy(&length, &all[8], start - 8);
    detail::require_intact(length <= all.size() - start, source, "it is cut short");

    detail::read_description(
        detail::npy_header_as_json(all.substr(start, length)), source,
        [&](const detail::Json& header) {
          const detail::Json& type = header.at("descr");
          const std::vector<std::size_t> shape = header.at("shape");
          require<FileError>(
              type == "<f2" || type == "<f4" || type == "<f8", source, ": holds ", type.dump(),
              ", not float16, float32 or float64; convert it with astype('float32')");
          require<FileError>((shape.size() == 1 || shape.size() == 2) && shape.back() > 0, source,
                             ": has shape ", header.at("shape").dump(), ", not one vector a row");
          view_ = {nullptr, shape.size() == 1 ? 1 : shape[0], shape.back()};
          const detail::Bytes data = file_.bytes.subspan(start + length);
          if (type == "<f4") {
            take<float>(data, header.at("fortran_order"), source);
          } else if (type == "<f2") {
            take<detail::Half>(data, header.at("fortran_order"), source);
          } else {
            take<double>(data, header.at("fortran_order"), source);
          }
        });
  }

  /// Valid while this object lives.
  MatrixView<const float> view() const&& = delete;
  MatrixView<const float> view() const& {
    return view_.data == nullptr ? converted_.view() : view_;
  }

 private:
  template <std::semiregular T>
  void take(detail::Bytes data, bool by_column, const std::string& source) {
    detail::require_intact(view_.rows <= data.size() / sizeof(T) / view_.cols &&
                               view_.size() * sizeof(T) == data.size(),
                           source, "its length does not fit its shape of ", view_.shape());
    if (std::same_as<T, float> && !by_column &&
        reinterpret_cast<std::uintptr_t>(data.data()) % sizeof(T) == 0) {
      view_.data = reinterpret_cast<const float*>(data.data());
      return;
    }
    converted_ = Matrix<float>(view_.rows, view_.cols);
    for (std::size_t r = 0; r < view_.rows; ++r) {
      for (std::size_t c = 0; c < view_.cols; ++c) {
        T value{};
        std::memcpy(&value,
                    &data[(by_column ? c * view_.rows + r : r * view_.cols + c) * sizeof(T)],
                    sizeof(T));
        converted_(r, c) = static_cast<float>(value);
      }
    }
  }

  detail::SharedBytes file_;
  MatrixView<const float> view_;
  Matrix<float> converted_;
};

/// Writes float32 in C order. Throws FileError, and then leaves an older file as it was.
inline void save_npy(MatrixView<const float> vectors, const std::filesystem::path& path) {
  constexpr char length = 118;  // with the 10 bytes before it, two cache lines
  std::string dictionary = detail::join("{'descr': '<f4', 'fortran_order': False, 'shape': (",
                                        vectors.rows, ", ", vectors.cols, "), }");
  dictionary.resize(length - 1, ' ');
  const std::string header =
      detail::join(detail::npy_magic, '\1', '\0', length, '\0', dictionary, '\n');
  detail::AtomicFile file(path);
  file.write(std::as_bytes(std::span(header)));
  file.write(std::as_bytes(vectors.elements()));
  file.commit();
}

}  // namespace topiccomment
