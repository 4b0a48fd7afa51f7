#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/read_options.hpp"
#include "topiccomment/io/readers/charset_decoder.hpp"

namespace topiccomment::detail {

inline std::string_view trimmed(std::string_view text) {
  const std::size_t first = std::min(text.find_first_not_of(" \t\n"), text.size());
  return text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

/// Reads a stream as UTF-8, in lines that end in LF, CRLF or CR, or in blocks for a format that has
/// no lines. It waits for no more than one line.
class LineReader {
 public:
  static constexpr std::size_t longest_record = std::size_t{64} << 20;
  static constexpr std::size_t longest_peek = 4096;

  /// Throws ArgumentError if iconv does not know the encoding, and FileError if the stream has
  /// failed.
  LineReader(std::istream& stream, std::string source, ReadOptions options = {})
      : stream_(&stream),
        source_(std::move(source)),
        options_(std::move(options)),
        decoder_(options_.encoding) {
    require<FileError>(!stream.fail(), source_, ": cannot open it");
  }

  /// The start of the next line that is not blank, which is left to be read. Empty at the end.
  std::string_view peek() {
    while (true) {
      record_line_ = line_ + 1;
      record_bytes_ = 0;
      std::size_t length = line_length(longest_peek);
      if (rest().starts_with(byte_order_mark)) {
        start_ += byte_order_mark.size();
        length -= byte_order_mark.size();
      }
      const std::string_view line = rest().substr(0, length);
      if (!trimmed(line).empty() || length >= longest_peek / 2 || !continuation()) return line;
      ++blank_lines_;
    }
  }

  /// The next line that is not blank, valid until the next call. It starts a record, and may
  /// not be text. Throws InputError for an overlong line.
  std::optional<std::string_view> next() {
    while (true) {
      record_line_ = line_ + 1;
      record_bytes_ = 0;
      const auto line = continuation();
      if (!line || !trimmed(*line).empty()) return line;
      ++blank_lines_;
    }
  }

  /// One more line of the same record, blank or not.
  std::optional<std::string_view> continuation() {
    ++line_;
    const std::size_t length = line_length(longest_record + 1);
    require_within_limit(record_bytes_ + length);
    if (start_ == text_.size()) return std::nullopt;
    std::string_view line = rest().substr(0, length);
    after_cr_ = text_[start_ + length] == '\r';
    start_ = std::min(start_ + length + 1, text_.size());
    record_bytes_ += length + 1;
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return line;
  }

  /// All that is left, as one record with LF for line ends. Throws InputError.
  std::optional<std::string> whole() {
    const auto first = next();
    if (!first) return std::nullopt;
    std::string text(*first);
    while (const auto line = continuation()) text.append(1, '\n').append(*line);
    require_text(text);
    return text;
  }

  /// Some of what comes next, which is left to be read. Empty at the end.
  std::string_view block() {
    if (rest().empty()) refill();
    return rest();
  }

  /// Moves past the start of `block`.
  void consume(std::size_t bytes) {
    line_ += static_cast<std::size_t>(std::ranges::count(rest().substr(0, bytes), '\n'));
    start_ += bytes;
  }

  /// The line that reading has reached, and the one that messages name.
  std::size_t line() const { return line_ + 1; }
  std::size_t record_line() const { return record_line_; }
  void set_record_line(std::size_t line) { record_line_ = line; }

  void require_within_limit(std::size_t record_bytes) const {
    if (record_bytes > longest_record)
      fail<Unreadable>("the record is longer than the limit of 64 MiB");
  }

  /// Throws InputError if `text` came from wrong bytes.
  template <std::derived_from<InputError> E = InputError>
  void require_text(std::string_view text) const {
    if (is_text(text)) return;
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
    fail_with<E>({cause...});
  }

 private:
  /// One copy serves all causes.
  template <std::derived_from<InputError> E>
  [[noreturn, gnu::noinline, gnu::cold]] void fail_with(
      std::initializer_list<MessagePart> cause) const {
    throw E(compose(place(), ": ", MessagePart::compose(cause)));
  }

  static constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

  std::string_view rest() const { return std::string_view(text_).substr(start_); }

  /// Reads until the line has ended, or has `most` bytes.
  std::size_t line_length(std::size_t most) {
    if (std::exchange(after_cr_, false) && block().starts_with('\n')) ++start_;
    std::size_t length = 0;
    do {
      const std::string_view text = rest().substr(0, most);
      while (length < text.size() && text[length] != '\n' && text[length] != '\r') ++length;
    } while (length < most && length == rest().size() && refill());
    return length;
  }

  /// Decodes more text, or returns false at the end.
  bool refill() {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t before = text_.size();
    while (text_.size() == before && read_available()) {
      const bool marked = line_ <= 1 && before == 0 && raw_.starts_with(byte_order_mark);
      decoder_.decode(raw_, text_);
      if (marked && !text_.starts_with(byte_order_mark))
        fail<Unreadable>("its byte order mark says UTF-8, not ", options_.encoding, "; drop ",
                         Option{"ReadOptions::encoding"});
    }
    if (text_.size() == before) decoder_.finish(raw_, text_);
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

  std::istream* stream_;
  std::string source_;
  ReadOptions options_;
  CharsetDecoder decoder_;
  std::string raw_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t line_ = 0;  ///< How many have been read.
  std::size_t record_line_ = 0;
  std::size_t record_bytes_ = 0;
  std::size_t blank_lines_ = 0;
  bool after_cr_ = false;
};

}  // namespace topiccomment::detail
