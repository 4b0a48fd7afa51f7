#pragma once

// The ids, texts and other fields of some consecutive rows of a segment. They lie in small files
// of their own, so that erasing a comment means writing one small file again.

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/index/file_store.hpp"
#include "topiccomment/storage/tensor_file.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

inline constexpr Format comments_format{"topiccomment index comments", 2};

/// A smaller size makes a removal quicker, and a larger one opening an index, which maps them all.
inline constexpr std::size_t full_comment_file_bytes = std::size_t{1} << 20;

inline constexpr std::uint64_t no_date = std::uint64_t{1} << 63;

/// Reads a file of comments in place. Each function verifies what it hands out, and throws
/// FileError.
class CommentColumns {
 public:
  explicit CommentColumns(TensorFile file)
      : file_(std::move(file)),
        ids_(file_.strings("ids")),
        article_ids_(file_.strings("article_ids")),
        tags_(file_.strings("tags")),
        texts_(file_.strings("texts")),
        links_(file_.version() > 1 ? std::optional(file_.strings("links")) : std::nullopt),
        numeric_ids_(column<std::uint8_t>("numeric_ids")),
        generated_(column<std::uint8_t>("generated")),
        dates_(column<std::uint64_t>("dates")) {
    for (const StringsView& table : {article_ids_, tags_, texts_, links_.value_or(texts_)})
      require_intact(table.size() == rows(), file_.source(), "its ids and texts differ in number");
  }

  const TensorFile& file() const { return file_; }
  std::size_t rows() const { return ids_.size(); }

  std::string_view id(std::size_t row) const { return file_.string(ids_, row); }
  std::string_view text(std::size_t row) const { return file_.string(texts_, row); }

  std::optional<Date> date(std::size_t row) const {
    const std::uint64_t seconds = at(dates_, row);
    if (seconds == no_date) return std::nullopt;
    return Date(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
  }

  template <std::invocable<std::string_view> Take>
  void for_each_tag(std::size_t row, const Take& take) const {
    std::string_view rest = file_.string(tags_, row);
    for (std::size_t end = 0; (end = rest.find('\0')) != std::string_view::npos;
         rest.remove_prefix(end + 1))
      take(rest.substr(0, end));
  }

  Comment comment(std::size_t row) const {
    Comment found{.id = std::string(id(row)),
                  .text = std::string(text(row)),
                  .numeric_id = at(numeric_ids_, row) != 0,
                  .article_id = std::string(file_.string(article_ids_, row)),
                  .generated = at(generated_, row) != 0,
                  .date = date(row)};
    for_each_tag(row, [&](std::string_view tag) { found.tags.emplace_back(tag); });
    if (links_) found.links = file_.string(*links_, row);
    return found;
  }

 private:
  template <Element T>
  std::span<const T> column(const std::string& name) const {
    return file_.matrix<T>(name, {rows(), 1}).elements();
  }

  template <Element T>
  T at(std::span<const T> values, std::size_t row) const {
    return file_.verified(values.subspan(row, 1))[0];
  }

  TensorFile file_;
  StringsView ids_;
  StringsView article_ids_;
  StringsView tags_;
  StringsView texts_;
  std::optional<StringsView> links_;  ///< Version 1 has none.
  std::span<const std::uint8_t> numeric_ids_;
  std::span<const std::uint8_t> generated_;
  std::span<const std::uint64_t> dates_;
};

/// What a manifest says of a file of comments.
struct CommentFileEntry {
  std::string fingerprint;
  std::size_t rows = 0;
  std::size_t bytes = 0;
};

/// One of an index's thousands of such files, of which most processes read few. So it is parsed
/// only when first read. Safe from many threads. Throws FileError.
class CommentFile {
 public:
  /// If `file` has no bytes, its source is the path to map when it is first read.
  CommentFile(CommentFileEntry entry, StoredFile file, Format format = comments_format)
      : entry_(std::move(entry)), file_(std::move(file)), format_(format) {}

  const CommentFileEntry& entry() const { return entry_; }

  const CommentColumns& columns() const {
    if (is_open_) return *columns_;
    const std::lock_guard lock(opening_);
    if (!columns_) columns_ = open();
    is_open_ = true;
    return *columns_;
  }

  /// Hands back the memory that reading it took.
  void release_pages() const {
    if (is_open_) columns_->file().release_pages();
  }

 private:
  std::unique_ptr<const CommentColumns> open() const {
    auto opened = std::make_unique<const CommentColumns>(TensorFile(
        file_.bytes.owner ? file_.bytes : map_file(file_.source), file_.source, format_));
    require_intact(
        opened->file().fingerprint() == entry_.fingerprint && opened->rows() == entry_.rows,
        file_.source, "it does not match the manifest");
    return opened;
  }

  CommentFileEntry entry_;
  StoredFile file_;
  Format format_;
  mutable std::mutex opening_;
  mutable std::atomic<bool> is_open_ = false;
  mutable std::unique_ptr<const CommentColumns> columns_;
};

using SharedCommentFile = std::shared_ptr<const CommentFile>;

/// A file of comments that is still being filled.
class CommentFileBuilder {
 public:
  void add(const Comment& comment) {
    ids_.add(comment.id);
    article_ids_.add(comment.article_id);
    texts_.add(comment.text);
    links_.add(comment.links);
    std::string joined_tags;
    for (const std::string& tag : comment.tags) joined_tags += tag + '\0';
    tags_.add(joined_tags);
    dates_.push_back(comment.date
                         ? static_cast<std::uint64_t>(comment.date->time_since_epoch().count())
                         : no_date);
    numeric_ids_.push_back(comment.numeric_id);
    generated_.push_back(comment.generated);
  }

  std::size_t rows() const { return dates_.size(); }

  bool is_full() const {
    constexpr std::size_t bytes_a_row = 50;  // of offsets, the date and the flags
    std::size_t bytes = bytes_a_row * rows();
    for (const StringTable* table : {&ids_, &article_ids_, &texts_, &links_, &tags_})
      bytes += table->bytes.size();
    return bytes >= full_comment_file_bytes;
  }

  SharedCommentFile finish(const FileStore& store) const {
    TensorWriter writer(comments_format, Json::object());
    writer.add("numeric_ids", numeric_ids_);
    writer.add("generated", generated_);
    writer.add("dates", dates_);
    writer.add("ids", ids_);
    writer.add("article_ids", article_ids_);
    writer.add("tags", tags_);
    writer.add("texts", texts_);
    writer.add("links", links_);
    const SharedBytes file = writer.finish();
    const CommentFileEntry entry{fingerprint_of_new(file.bytes), rows(), file.bytes.size()};
    return std::make_shared<const CommentFile>(entry,
                                               store(comments_name(entry.fingerprint), file));
  }

 private:
  StringTable ids_;
  StringTable article_ids_;
  StringTable texts_;
  StringTable links_;
  StringTable tags_;  ///< A row's tags, each followed by a zero byte.
  std::vector<std::uint64_t> dates_;
  std::vector<std::uint8_t> numeric_ids_;
  std::vector<std::uint8_t> generated_;
};

}  // namespace topiccomment::detail
