#pragma once

// CSV and TSV, parsed by libcsv. It needs topiccomment::readers.

#ifdef TOPICCOMMENT_HAS_READERS

#include <csv.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "topiccomment/io/readers/fields.hpp"

namespace topiccomment::detail {

/// Splits one row, which may span lines, into trimmed cells.
class RowParser {
 public:
  RowParser(char separator, bool quotes) {
    // Strictly, since otherwise one stray quote would swallow the rows after it unnoticed.
    csv_init(&parser_, CSV_STRICT);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 1 << 16);
    if (!quotes) csv_set_quote(&parser_, '\r');  // no line holds one
    if (separator == '\t')
      csv_set_space_func(&parser_, [](unsigned char c) -> int { return c == ' '; });
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  /// Returns false if a quote is out of place.
  bool feed(std::string_view line) { return parse(line) && parse("\n"); }

  std::vector<std::string> cells;
  bool complete = false;

 private:
  bool parse(std::string_view text) {
    const auto on_cell = [](void* cell, std::size_t size, void* self) {
      static_cast<RowParser*>(self)->cells.emplace_back(trimmed({static_cast<char*>(cell), size}));
    };
    const auto on_row = [](int /*terminator*/, void* self) {
      static_cast<RowParser*>(self)->complete = true;
    };
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
  }

  csv_parser parser_{};
};

/// Reads a table's rows as objects, with the header's names. Throws InputError.
class TableReader {
 public:
  /// `lines` must outlive it. `separator` is used if the header has only one column.
  TableReader(LineReader& lines, FieldNames& names, char separator)
      : lines_(lines), separator_(separator) {
    const auto line = lines.next_unchecked();
    if (!line) return;
    lines.require_text<Unreadable>(*line);
    for (const char candidate : {separator, ',', ';', '\t', '|'}) {
      RowParser row(candidate, lines.options().quotes);
      if (!row.feed(*line) || !row.complete || row.cells.size() <= header_.size()) continue;
      header_ = row.cells;
      separator_ = candidate;
    }
    name_columns(names);
  }

  std::optional<Json> next() {
    while (const auto cells = next_cells()) {
      // Spreadsheets leave empty rows, and joined exports repeat the header.
      if (std::ranges::all_of(*cells, &std::string::empty) || *cells == header_) continue;
      return as_object(*cells);
    }
    return std::nullopt;
  }

 private:
  void name_columns(FieldNames& names) {
    std::set<std::string> found;
    for (const std::string& name : header_) {
      const std::string& field = fields_.emplace_back(names.field(name));
      if (!field.empty() && !found.insert(field).second)
        lines_.fail<Unreadable>("the header has two columns for \"", field, "\"; rename one");
    }
    for (const char* field : {"text", "title", "body", "prompt"}) {
      if (found.contains(field)) return;
    }
    lines_.fail<Unreadable>(
        R"(the first line must be the header, but this one has no column "text", "title", "body" )"
        R"(or "prompt"; remove any lines above the header, or name the column with )",
        Option{"ReadOptions::fields", "NAME", "text"});
  }

  static Diagnostic quoting_advice() {
    return compose(
        "; a quote inside a field is doubled and the field quoted. If this file never quotes its "
        "fields, pass ",
        Option{"ReadOptions::quotes", "false"});
  }

  std::optional<std::vector<std::string>> next_cells() {
    const auto first = lines_.next_unchecked();
    if (!first) return std::nullopt;
    RowParser row(separator_, lines_.options().quotes);
    const auto fail_unclosed = [&] {
      lines_.fail<Unreadable>("a quote opens in this row and is not closed properly",
                              quoting_advice());
    };
    if (!row.feed(*first)) {
      const bool opens =
          first->starts_with('"') || first->find(join(separator_, '"')) != std::string_view::npos;
      if (opens && std::ranges::count(*first, '"') % 2 == 1) fail_unclosed();  // it may span lines
      lines_.require_text(*first);
      lines_.fail("a quote is out of place", quoting_advice());
    }
    while (!row.complete) {
      const auto line = lines_.continuation();
      if (!line || !row.feed(*line)) fail_unclosed();
      if (separator_ == '\t' && line->find('\t') < line->find('"') && !std::exchange(warned_, true))
        lines_.warn(lines_.place(), ": a quoted field takes in lines that look like rows",
                    quoting_advice());
    }
    for (const std::string& cell : row.cells) lines_.require_text(cell);
    return std::move(row.cells);
  }

  Json as_object(const std::vector<std::string>& cells) const {
    const auto filled = [](const std::vector<std::string>& row) {
      return static_cast<std::size_t>(
          row.rend() -
          std::find_if_not(row.rbegin(), row.rend(), std::mem_fn(&std::string::empty)));
    };
    // A separator at the end of the header names no column.
    const std::size_t columns = filled(header_);
    if (cells.size() < columns || cells.size() > header_.size() || filled(cells) > columns) {
      lines_.fail("the row has ", cells.size(), " fields and the header ", columns,
                  "; a field that holds the separator or a line break must be quoted");
    }
    Json object = Json::object();
    for (std::size_t c = 0; c < std::min(cells.size(), header_.size()); ++c) {
      const std::string_view cell = cells[c];
      const bool is_list =
          (fields_[c] == "tags" || fields_[c] == "comments" || fields_[c] == "replies") &&
          cell.starts_with('[') && !nests_too_deeply(cell) && Json::accept(cell);
      object[header_[c]] = cell.empty() ? Json() : (is_list ? Json::parse(cell) : Json(cell));
    }
    return object;
  }

  LineReader& lines_;
  char separator_;
  bool warned_ = false;
  std::vector<std::string> header_;
  std::vector<std::string> fields_;  ///< Our name for each column, or "".
};

}  // namespace topiccomment::detail

#endif
