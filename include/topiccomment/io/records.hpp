#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "topiccomment/io/readers/json_reader.hpp"
#include "topiccomment/io/readers/page_reader.hpp"
#include "topiccomment/io/readers/record_maker.hpp"
#include "topiccomment/io/readers/table_reader.hpp"
#include "topiccomment/io/readers/text_reader.hpp"
#include "topiccomment/io/readers/xml_reader.hpp"
#include "topiccomment/io/readers/yaml_reader.hpp"
#include "topiccomment/storage/checksum.hpp"

namespace topiccomment {
namespace detail {

/// The records of one stream, as part of a reading that may span many.
class StreamRecords {
 public:
  /// `in_folder` is the file's path from its folder's name on, if it was found in one.
  StreamRecords(std::istream& stream, const std::string& source, ReadState& state,
                std::filesystem::path in_folder = {})
      : lines_(stream, source, state.options), state_(state), in_folder_(std::move(in_folder)) {}

  std::optional<Record> next() {
    if (!reader_ && !open()) return std::nullopt;
    while (true) {
      try {
        std::optional<RawRecord> raw = reader_->next();
        if (!raw) return std::nullopt;
        std::optional<Record> record = make(*raw);
        ++state_.records;
        if (record) return record;
      } catch (const Unreadable&) {
        throw;
      } catch (const InputError& error) {
        if (!state_.options.on_bad_record) throw;
        ++state_.records;  // so that mending the record renumbers no other
        state_.options.on_bad_record(error);
      }
    }
  }

  const LineReader& lines() const { return lines_; }

 private:
  /// Returns false if the stream is blank.
  bool open() {
    const std::string_view first_line = lines_.peek();
    if (first_line.empty()) return false;
    format_ = state_.options.format;
    const std::string ending = ending_of(lines_.source());
    if (format_ == InputFormat::automatic) {
      refuse_other_formats(lines_, ending, first_line);
      format_ = choose_format(ending, first_line);
    } else if (!is_text(first_line)) {
      refuse_other_formats(lines_, "", first_line);
    }
    const bool assumed = format_ == InputFormat::automatic;
    if (assumed) format_ = in_folder_.empty() ? InputFormat::text : InputFormat::document;
    reader_ = make_reader(ending, assumed);
    return true;
  }

  std::unique_ptr<FormatReader> make_reader([[maybe_unused]] const std::string& ending,
                                            bool assumed) {
    const Input input{lines_, state_};
    if (format_ == InputFormat::jsonl) return std::make_unique<JsonLinesReader>(lines_);
    if (format_ == InputFormat::json) return std::make_unique<JsonReader>(lines_);
    if (format_ == InputFormat::text || format_ == InputFormat::document)
      return std::make_unique<TextReader>(input, format_, assumed);
#ifdef TOPICCOMMENT_HAS_READERS
    if (format_ == InputFormat::csv)
      return std::make_unique<TableReader>(input, ending == ".tsv" ? '\t' : ',');
    if (format_ == InputFormat::xml) return std::make_unique<XmlReader>(input);
    if (format_ == InputFormat::markdown || format_ == InputFormat::html)
      return std::make_unique<PageReader>(input, format_);
    require(format_ == InputFormat::yaml, "this input format has no reader");
    const std::filesystem::path folder = in_folder_.parent_path();
    return std::make_unique<YamlReader>(input, folder.has_parent_path() ? folder.filename() : "");
#else
    lines_.fail<Unreadable>(without_readers);
#endif
  }

  std::optional<Record> make(RawRecord& raw) {
    const bool is_page = format_ == InputFormat::markdown || format_ == InputFormat::html;
    const bool is_file = !in_folder_.empty() && (is_page || format_ == InputFormat::document);
    const std::string name =
        is_file ? in_folder_.generic_string() : std::to_string(state_.records + 1);
    std::optional<Record> record = RecordMaker({lines_, state_}, raw, name).make();
    if (record && format_ != InputFormat::jsonl && format_ != InputFormat::json)
      record->options.clear();  // a column or front matter of that name means something else
    if (!record || !is_file || record->id != name) return record;
    if (!record->article) {
      // The name alone could be a site's own id, or that of a file in another folder.
      Comment& comment = record->comments.front();
      comment.id = name + '#' + hexadecimal(checksum(comment.text));
    } else if (record->article->id.empty()) {
      record->article->id = name;
    }
    return record;
  }

  LineReader lines_;
  ReadState& state_;
  std::filesystem::path in_folder_;
  InputFormat format_ = InputFormat::automatic;
  std::unique_ptr<FormatReader> reader_;
};

}  // namespace detail

/// Reads articles, comments, conversation turns or plain lines; docs/data.md has the forms.
/// Throws InputError with the source, the line and the cause, and FileError.
class RecordReader {
 public:
  /// `source` names the stream in messages, and its ending may settle the format. Throws
  /// ArgumentError for an unknown encoding or field.
  RecordReader(std::istream& stream, const std::string& source, const ReadOptions& options = {})
      : state_(options), records_(stream, source, state_) {}

  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  /// At the end it gives the warnings.
  std::optional<Record> next() {
    std::optional<Record> record = records_.next();
    if (!record) state_.finish();
    return record;
  }

  /// Where the last record was, as "source:line".
  std::string place() const { return records_.lines().place(); }

  /// That of the last record, counted from 1.
  std::size_t position() const { return state_.records; }

  /// How many have been skipped so far.
  std::size_t blank_lines() const { return records_.lines().blank_lines(); }

 private:
  detail::ReadState state_;
  detail::StreamRecords records_;
};

}  // namespace topiccomment
