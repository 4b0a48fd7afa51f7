#pragma once

// Files packed by gzip or Zstandard. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <concepts>
#include <fstream>
#include <istream>
#include <memory>
#include <new>
#include <span>
#include <streambuf>
#include <vector>

#include "topiccomment/storage/file.hpp"

namespace topiccomment::detail {

enum class Unpacking { going, at_end, damaged };

/// `step` moves both spans past what it has used. After an end, another member may follow.
template <class C>
concept Codec = requires(C codec, std::span<char>& bytes) {
  { codec.step(bytes, bytes) } -> std::same_as<Unpacking>;
  C::name;
};

/// zlib's own gzread would end quietly at bytes between two members.
class Gzip {
 public:
  static constexpr const char* name = "gzip";

  Gzip() {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() { inflateEnd(&stream_); }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;

  Unpacking step(std::span<char>& in, std::span<char>& out) {
    while (ended_ && !in.empty() && in.front() == 0) in = in.subspan(1);  // a tape's padding
    if (ended_ && in.empty()) return Unpacking::at_end;
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    ended_ = status == Z_STREAM_END && inflateReset(&stream_) == Z_OK;
    if (ended_) return Unpacking::at_end;
    return status == Z_OK ? Unpacking::going : Unpacking::damaged;
  }

 private:
  z_stream stream_{};
  bool ended_ = false;
};

class Zstandard {
 public:
  static constexpr const char* name = "Zstandard";

  Zstandard() {
    if (!context_) throw std::bad_alloc();
    // Reddit's dumps are packed with the largest window, 2 GiB.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  Unpacking step(std::span<char>& in, std::span<char>& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    if (status == 0) return Unpacking::at_end;
    return ZSTD_isError(status) == 0 && from.pos + to.pos > 0 ? Unpacking::going
                                                              : Unpacking::damaged;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
};

/// Opening and reading throw FileError.
template <Codec C>
class UnpackedStream : private std::streambuf, public std::istream {
 public:
  explicit UnpackedStream(const Path& path)
      : std::istream(this), path_(path), file_(path, std::ios::binary) {
    require_system(file_.is_open(), "open", path);
    exceptions(badbit);
  }

 private:
  using Traits = std::char_traits<char>;

  std::streamsize showmanyc() override { return 1; }  // a file never keeps its reader waiting

  Traits::int_type underflow() override {
    std::span<char> room(text_);
    while (room.size() == text_.size()) {
      if (unread_.empty()) {
        file_.read(packed_.data(), std::ssize(packed_));
        require<FileError>(!file_.bad(), path_.string(), ": cannot read it");
        unread_ = std::span(packed_).first(static_cast<std::size_t>(file_.gcount()));
      }
      if (unread_.empty() && state_ == Unpacking::at_end) return Traits::eof();
      state_ = codec_.step(unread_, room);
      require<FileError>(state_ != Unpacking::damaged, path_.string(), ": the ", C::name,
                         " file is damaged or cut short, or is not packed as its name says");
    }
    setg(text_.data(), text_.data(), text_.data() + (text_.size() - room.size()));
    return Traits::to_int_type(text_.front());
  }

  Path path_;
  std::ifstream file_;
  C codec_;
  Unpacking state_ = Unpacking::going;
  std::vector<char> packed_ = std::vector<char>(1 << 16);
  std::span<char> unread_;
  std::vector<char> text_ = std::vector<char>(1 << 16);
};

}  // namespace topiccomment::detail

#endif
