#pragma once

// Which reader a file needs, by its name or its first line, and what to say if there is none.

#include <algorithm>
#include <array>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "topiccomment/io/readers/line_reader.hpp"
#include "topiccomment/io/readers/moderation.hpp"
#include "topiccomment/text/ascii.hpp"
#include "topiccomment/text/markup/elements.hpp"
#include "topiccomment/text/passages.hpp"

namespace topiccomment::detail {

/// In lower case, and before any ".gz" or ".zst".
inline std::string ending_of(const std::string& name) {
  const std::filesystem::path path = ascii_lower(name);
  return (is_one_of(path.extension().string(), {".gz", ".zst"}) ? path.stem() : path)
      .extension()
      .string();
}

/// A kind of file that no reader knows. Read as lines, it would put junk or personal data in an
/// index.
struct OtherFormat {
  std::string_view endings;  ///< Each followed by a space.
  /// How its first line starts, once decoded: '~' stands for a byte that is not text.
  std::array<std::string_view, 6> signatures;
  std::string_view advice;
};

inline constexpr std::string_view sql_advice =
    "an SQL dump or a database; load it, and export the comments' table as CSV or JSON Lines";

inline constexpr std::array other_formats{
    OtherFormat{".sql .sqlite .sqlite3 .db .dump ", {"SQLite format 3~", "PGDMP\1"}, sql_advice},
    OtherFormat{".parquet .feather .arrow .avro ",
                {"PAR1\x15", "ARROW1~"},
                "Parquet or a format like it; convert it to JSON Lines, as pandas does with "
                "to_json(name, orient='records', lines=True, date_format='iso')"},
    OtherFormat{".xlsx .xlsm .xls .xlsb .ods .numbers ",
                {"~~\x11\xe0\xa1\xb1"},
                "a workbook; save its sheet as CSV in UTF-8"},
    OtherFormat{".docx .doc .odt .rtf .pdf ",
                {"%PDF-", "{\\rtf"},
                "a word processor's file or a PDF; convert it to text, with pandoc or pdftotext"},
    OtherFormat{".zip .7z .tar .tgz .bz2 .xz .rar ",
                {"PK\3\4", "\x1f~", "(~/~", "BZh91AY", "~7zXZ", "7z~~'"},
                "a compressed file or a workbook; unpack it or save it as CSV. Gzip and Zstandard "
                "are read from a file whose name ends in .gz or .zst"},
    OtherFormat{".toml .ini .mbox .eml .vcf .ics .php .js ",
                {"BEGIN:V", "<?php"},
                "structured text that no reader knows; convert it to JSON Lines or CSV"}};

inline bool has_signature(std::string_view line, std::string_view signature) {
  return !signature.empty() && line.size() >= signature.size() &&
         std::ranges::equal(line.substr(0, signature.size()), signature, [](char c, char wanted) {
           return wanted == '~' ? !is_text({&c, 1}) : c == wanted;
         });
}

/// Throws Unreadable for a file of another format. `ending` may be empty.
inline void refuse_other_formats(const LineReader& lines, const std::string& ending,
                                 std::string_view first_line) {
  for (const OtherFormat& format : other_formats) {
    if (!ending.empty() && format.endings.find(ending + ' ') != std::string_view::npos)
      lines.fail<Unreadable>("this is ", format.advice);
  }
  for (const OtherFormat& format : other_formats) {
    for (const std::string_view signature : format.signatures) {
      if (has_signature(first_line, signature)) lines.fail<Unreadable>("this is ", format.advice);
    }
  }
}

/// An object or an array of them, but not "[citation needed]" or "{sic}".
inline bool starts_like_json(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('{') && !line.starts_with('[')) return false;
  const std::string_view rest = trimmed(line.substr(1));
  const bool ends_in_prose =
      rest.starts_with('"') && line.starts_with('[') && line.find("\"] ") != std::string_view::npos;
  return rest.empty() || line == "[]" || (ascii::is_in(rest.front(), "\"'{") && !ends_in_prose);
}

/// Lines are the safer reading, since a bad one can be skipped.
inline InputFormat json_layout(const std::string& ending, std::string_view first_line) {
  const std::string_view line = trimmed(first_line);
  const bool goes_on =
      ending == ".json" && !line.ends_with('}') && first_line.size() < LineReader::longest_peek / 2;
  return line.starts_with('[') || line == "{" || goes_on ? InputFormat::json : InputFormat::jsonl;
}

/// `automatic` if neither tells, and it is plain text.
inline InputFormat choose_format(const std::string& ending, std::string_view first_line) {
  if (is_one_of(ending, {".csv", ".tsv"})) return InputFormat::csv;
  if (is_one_of(ending, {".xml", ".wxr"})) return InputFormat::xml;
  if (is_one_of(ending, {".yml", ".yaml"})) return InputFormat::yaml;
  if (is_one_of(ending, {".md", ".markdown", ".mdx"})) return InputFormat::markdown;
  if (is_one_of(ending, {".html", ".htm", ".xhtml"})) return InputFormat::html;
  if (is_one_of(ending, {".json", ".jsonl", ".ndjson"}) || starts_like_json(first_line))
    return json_layout(ending, first_line);
  const std::string line = ascii_lower(std::string(trimmed(first_line)));
  if (line.starts_with("<!doctype html") || line.starts_with("<html")) return InputFormat::html;
  const std::optional<Tag> tag = leading_tag(line);
  // A root alone on its line is a plural, such as <users>, and a <grin> is not.
  const bool is_root = tag && !tag->closes && tag->kind == ElementKind::unknown &&
                       (tag->has_values || (tag->size == line.size() && tag->name.ends_with('s')) ||
                        line[tag->size] == '<');
  return is_root || line.starts_with("<?xml") || line.starts_with("<!doctype ")
             ? InputFormat::xml
             : InputFormat::automatic;
}

}  // namespace topiccomment::detail
