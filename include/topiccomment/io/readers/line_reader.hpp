#pragma once

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/read_options.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

inline std::string_view trimmed(std::string_view text) {
  const std::size_t first = std::min(text.find_first_not_of(" \t\n"), text.size());
  return text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

/// Reads a stream as UTF-8 lines that end in LF, CRLF or CR. It waits for no more than one line.
class LineReader {
 public:
  static constexpr std::size_t longest_record = std::size_t{64} << 20;

  /// Throws ArgumentError if iconv does not know the encoding, and FileError if the stream has
  /// failed.
  LineReader(std::istream& stream, std::string source, ReadOptions options = {})
      : stream_(&stream),
        source_(std::move(source)),
        options_(std::move(options)),
        decoder_(open(options_.encoding), iconv_close) {
    require<FileError>(!stream.fail(), source_, ": cannot open it");
  }

  /// The next line that is not blank, valid until the next call. It starts a record. Throws
  /// InputError for wrong bytes or an overlong line.
  std::optional<std::string_view> next() {
    const auto line = next_unchecked();
    if (line) require_text(*line);
    return line;
  }

  /// The same, with a zero byte wherever the bytes were wrong.
  std::optional<std::string_view> next_unchecked() {
    while (true) {
      record_line_ = line_ + 1;
      record_bytes_ = 0;
      const auto line = continuation();
      if (!line || !trimmed(*line).empty()) return line;
      ++blank_lines_;
    }
  }

  /// One more line of the same record, blank or not, and unchecked.
  std::optional<std::string_view> continuation() {
    ++line_;
    if (after_cr_ && (start_ < text_.size() || refill()) && text_[start_] == '\n') ++start_;
    std::size_t length = 0;
    do {
      const std::string_view rest = std::string_view(text_).substr(start_);
      while (length < rest.size() && rest[length] != '\n' && rest[length] != '\r') ++length;
      if (record_bytes_ + length > longest_record)
        fail<Unreadable>("the record is longer than the limit of 64 MiB");
    } while (start_ + length == text_.size() && refill());
    if (start_ == text_.size()) return std::nullopt;
    std::string_view line = std::string_view(text_).substr(start_, length);
    after_cr_ = text_[start_ + length] == '\r';
    start_ = std::min(start_ + length + 1, text_.size());
    record_bytes_ += length + 1;
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return line;
  }

  /// Throws InputError if `text` came from wrong bytes.
  template <std::derived_from<InputError> E = InputError>
  void require_text(std::string_view text) const {
    if (text.find('\0') == std::string_view::npos) return;
    if (record_line_ == 1 && is_archive(text))
      fail<Unreadable>(
          "this is a compressed file or a workbook; unpack it or save it as CSV. Gzip "
          "is read from a file whose name ends in .gz");
    fail<E>("this is not ", options_.encoding, " text; name the file's encoding with ",
            Option{"ReadOptions::encoding"}, ", such as ", Option{"ReadOptions::encoding", "GBK"},
            ", WINDOWS-1252 or UTF-16");
  }

  std::size_t blank_lines() const { return blank_lines_; }
  const std::string& source() const { return source_; }
  const ReadOptions& options() const { return options_; }

  /// Where the last record starts, as "file:line".
  std::string place() const { return join(source_, ':', record_line_); }

  template <std::derived_from<InputError> E = InputError, Printable... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    throw E(compose(place(), ": ", cause...));
  }

  template <Printable... Parts>
  void warn(const Parts&... message) const {
    if (options_.on_warning) options_.on_warning(compose(message...));
  }

 private:
  static constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

  static bool is_archive(std::string_view text) {
    return text.starts_with('\x1f') || text.starts_with("PK\3\4") || text.starts_with("BZh") ||
           text.substr(0, 5).ends_with("7zXZ") || text.substr(0, 262).ends_with("ustar");
  }

  static iconv_t open(const std::string& encoding) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    require(reinterpret_cast<std::intptr_t>(decoder) != -1, "unknown encoding '", encoding,
            "'; iconv -l lists the known ones");
    return decoder;
  }

  /// Decodes more text, or returns false at the end.
  bool refill() {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t before = text_.size();
    while (text_.size() == before && read_available()) decode();
    if (text_.size() == before && !std::exchange(raw_, {}).empty())
      text_ += '\0';  // it ends inside a character
    return text_.size() > before;
  }

  bool read_available() {
    constexpr std::streamsize chunk = 1 << 16;
    const std::streamsize available = stream_->rdbuf()->in_avail();
    if (available <= 0 && options_.on_wait) options_.on_wait();
    const std::streamsize wanted = std::clamp<std::streamsize>(available, 1, chunk);
    const std::size_t kept = raw_.size();
    raw_.resize(kept + static_cast<std::size_t>(wanted));
    stream_->read(&raw_[kept], wanted);
    require<FileError>(!stream_->bad(), source_, ": cannot read it");
    raw_.resize(kept + static_cast<std::size_t>(stream_->gcount()));
    if (options_.on_read) options_.on_read(raw_.size() - kept);
    return raw_.size() > kept;
  }

  /// Wrong bytes become zero bytes, so that they are reported with their own line.
  void decode() {
    const bool marked = line_ == 1 && text_.empty() && raw_.starts_with(byte_order_mark);
    const std::size_t before = text_.size();
    char* in = raw_.data();
    std::size_t in_left = raw_.size();
    std::size_t out_left = 4 * in_left + 16;
    text_.resize(before + out_left);
    char* out = &text_[before];
    while (iconv(decoder_.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) &&
           errno == EILSEQ && out_left > 0) {
      const std::size_t skipped = std::min(in_left, unit_bytes());
      in += skipped;
      in_left -= skipped;
      ++out;
      --out_left;
      if (skipped == 0) break;
    }
    text_.resize(text_.size() - out_left);
    raw_.erase(0, raw_.size() - in_left);
    if (marked && !text_.starts_with(byte_order_mark))
      fail<Unreadable>("its byte order mark says UTF-8, not ", options_.encoding, "; drop ",
                       Option{"ReadOptions::encoding"});
  }

  std::size_t unit_bytes() const {
    const std::string name = ascii_lower(options_.encoding);
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (!name.starts_with('u') || has("8")) return 1;
    return has("32") || has("4") ? 4 : (has("16") || has("2") ? 2 : 1);
  }

  std::istream* stream_;
  std::string source_;
  ReadOptions options_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> decoder_;
  std::string raw_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t line_ = 0;
  std::size_t record_line_ = 0;
  std::size_t record_bytes_ = 0;
  std::size_t blank_lines_ = 0;
  bool after_cr_ = false;
};

}  // namespace topiccomment::detail
