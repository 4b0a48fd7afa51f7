#pragma once

// The ids, texts and other fields of some consecutive rows of a segment. They lie in small files
// of their own, so that erasing a comment means writing one small file again.

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "topiccomment/distributed/message.hpp"
#include "topiccomment/index/file_store.hpp"
#include "topiccomment/storage/tensor_file.hpp"
#include "topiccomment/text/document.hpp"

namespace topiccomment::detail {

inline constexpr Format comments_format{"topiccomment index comments", 2};

/// A smaller size makes a removal quicker, and a larger one opening an index, which maps them all.
inline constexpr std::size_t full_comment_file_bytes = std::size_t{1} << 20;

inline constexpr std::uint64_t no_date = std::uint64_t{1} << 63;

/// The strings that many sites never use. A file leaves out those that are empty in all its rows.
enum class Extra : std::size_t { links, author, url, fields, vector };
inline constexpr std::array extra_names{"links", "authors", "urls", "fields", "vectors"};

/// Calls `take` with each piece of a text in which a zero byte follows each.
template <std::invocable<std::string_view> Take>
void for_each_piece(std::string_view rest, const Take& take) {
  for (std::size_t end = 0; (end = rest.find('\0')) != std::string_view::npos;
       rest.remove_prefix(end + 1))
    take(rest.substr(0, end));
}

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
        numeric_ids_(column<std::uint8_t>("numeric_ids")),
        generated_(column<std::uint8_t>("generated")),
        dates_(column<std::uint64_t>("dates")) {
    for (std::size_t e = 0; e < extras_.size(); ++e) {
      if (file_.has(join(extra_names[e], ".offsets"))) extras_[e] = file_.strings(extra_names[e]);
    }
    const auto fits = [&](const std::optional<StringsView>& table) {
      return !table || table->size() == rows();
    };
    require_intact(
        fits(article_ids_) && fits(tags_) && fits(texts_) && std::ranges::all_of(extras_, fits),
        file_.source(), "its ids and texts differ in number");
  }

  const TensorFile& file() const { return file_; }
  std::size_t rows() const { return ids_.size(); }

  std::string_view id(std::size_t row) const { return file_.string(ids_, row); }
  std::string_view article_id(std::size_t row) const { return file_.string(article_ids_, row); }
  std::string_view text(std::size_t row) const { return file_.string(texts_, row); }

  std::optional<Date> date(std::size_t row) const {
    const std::uint64_t seconds = at(dates_, row);
    if (seconds == no_date) return std::nullopt;
    return Date(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
  }

  template <std::invocable<std::string_view> Take>
  void for_each_tag(std::size_t row, const Take& take) const {
    for_each_piece(file_.string(tags_, row), take);
  }

  std::string_view extra(Extra which, std::size_t row) const {
    const std::optional<StringsView>& table = extras_[static_cast<std::size_t>(which)];
    return table ? file_.string(*table, row) : std::string_view();
  }

  std::map<std::string, std::string> fields(std::size_t row) const {
    std::vector<std::string_view> pieces;
    for_each_piece(extra(Extra::fields, row),
                   [&](std::string_view piece) { pieces.push_back(piece); });
    std::map<std::string, std::string> found;
    for (std::size_t i = 1; i < pieces.size(); i += 2) found.emplace(pieces[i - 1], pieces[i]);
    return found;
  }

  Comment comment(std::size_t row) const {
    Comment found{.id = std::string(id(row)),
                  .text = std::string(text(row)),
                  .numeric_id = at(numeric_ids_, row) != 0,
                  .article_id = std::string(article_id(row)),
                  .generated = at(generated_, row) != 0,
                  .date = date(row),
                  .links = std::string(extra(Extra::links, row)),
                  .author = std::string(extra(Extra::author, row)),
                  .url = std::string(extra(Extra::url, row)),
                  .fields = fields(row)};
    for_each_tag(row, [&](std::string_view tag) { found.tags.emplace_back(tag); });
    append_values(extra(Extra::vector, row), found.vector);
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
  std::array<std::optional<StringsView>, extra_names.size()> extras_;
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
    std::string fields;
    for (const auto& [name, value] : comment.fields)
      fields.append(name).append(1, '\0').append(value).append(1, '\0');
    const std::array<std::string_view, extra_names.size()> extras{
        comment.links, comment.author, comment.url, fields, bytes_of<float>(comment.vector)};
    for (std::size_t e = 0; e < extras.size(); ++e) extras_[e].add(extras[e]);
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
    for (const StringTable* table : {&ids_, &article_ids_, &texts_, &tags_})
      bytes += table->bytes.size();
    for (const StringTable& table : extras_) bytes += table.bytes.size();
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
    for (std::size_t e = 0; e < extras_.size(); ++e) {
      if (!extras_[e].bytes.empty()) writer.add(extra_names[e], extras_[e]);
    }
    const SharedBytes file = writer.finish();
    const CommentFileEntry entry{fingerprint_of_new(file.bytes), rows(), file.bytes.size()};
    return std::make_shared<const CommentFile>(entry,
                                               store(comments_name(entry.fingerprint), file));
  }

 private:
  StringTable ids_;
  StringTable article_ids_;
  StringTable texts_;
  std::array<StringTable, extra_names.size()> extras_;
  StringTable tags_;  ///< A row's tags, each followed by a zero byte.
  std::vector<std::uint64_t> dates_;
  std::vector<std::uint8_t> numeric_ids_;
  std::vector<std::uint8_t> generated_;
};

}  // namespace topiccomment::detail
