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

#include "topiccomment/core/c_callback.hpp"
#include "topiccomment/io/readers/format_reader.hpp"
#include "topiccomment/io/readers/tolerant_json.hpp"

namespace topiccomment::detail {

inline constexpr std::size_t most_columns = 10'000;

/// Splits one row, which may span lines, into trimmed cells.
class RowParser {
 public:
  RowParser(char separator, bool quotes) {
    csv_init(&parser_, 0);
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
  bool feed(std::string_view line) {
    // Only a cell that opens with a quote is read strictly: there a stray one would swallow the
    // rows after it unnoticed. In any other, it is text, such as an inch mark.
    while (!line.empty()) {
      csv_set_opts(&parser_, parser_.quoted != 0 ? CSV_STRICT : 0);
      const std::size_t size = std::clamp<std::size_t>(line.find('"'), 1, line.size());
      if (!parse(line.substr(0, size))) return false;
      line.remove_prefix(size);
    }
    return parse("\n");
  }

  std::vector<std::string> cells;  ///< One past `most_columns` at most.
  bool complete = false;

 private:
  bool parse(std::string_view text) {
    const auto on_cell = [](void* cell, std::size_t size, void* self) {
      auto& row = *static_cast<RowParser*>(self);
      if (row.cells.size() > most_columns) return;
      row.guard_.run([&] { row.cells.emplace_back(trimmed({static_cast<char*>(cell), size})); });
    };
    const auto on_row = [](int /*terminator*/, void* self) {
      static_cast<RowParser*>(self)->complete = true;
    };
    const std::size_t parsed = csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this);
    guard_.rethrow();
    return parsed == text.size();
  }

  csv_parser parser_{};
  CallbackGuard guard_;
};

/// Reads a table's rows as objects, with the header's names. Throws InputError.
class TableReader : public FormatReader {
 public:
  /// `separator` is used if the header has only one column.
  TableReader(const Input& input, char separator)
      : input_(input), lines_(input.lines), separator_(separator) {
    constexpr std::size_t most_lines_above = 10;
    const std::size_t first_line = lines_.line();
    for (std::size_t above = 0; above <= most_lines_above; ++above) {
      const auto line = lines_.next();
      if (!line) break;
      lines_.require_text<Unreadable>(*line);
      // Below the first line it takes two names, since a comment may well say just "text".
      if (read_header(*line, separator) > (above == 0 ? 0U : 1U)) return;
      input_.warn("lines passed over above a header");
    }
    lines_.set_record_line(first_line);
    lines_.fail<Unreadable>(
        R"(the table must start with a header, but none has a column "text", "title", "body" or )"
        R"("prompt"; add one, or name the column with )",
        Option{"ReadOptions::fields", "NAME", "text"});
  }

  std::optional<RawRecord> next() override {
    while (const auto cells = next_cells()) {
      // Spreadsheets leave empty rows, and joined exports repeat the header.
      if (std::ranges::all_of(*cells, &std::string::empty) || *cells == header_) continue;
      return RawRecord{as_object(*cells)};
    }
    return std::nullopt;
  }

 private:
  template <std::derived_from<InputError> E>
  void require_few_columns(const std::vector<std::string>& row) const {
    if (row.size() > most_columns)
      lines_.fail<E>("the row has more columns than the limit of ", most_columns);
  }

  /// Returns how many of our fields the line names, or 0 if none of them is a text.
  std::size_t read_header(std::string_view line, char usual_separator) {
    header_.clear();
    for (const char candidate : {usual_separator, ',', ';', '\t', '|'}) {
      RowParser row(candidate, lines_.options().quotes);
      if (!row.feed(line) || !row.complete || row.cells.size() <= header_.size()) continue;
      header_ = row.cells;
      separator_ = candidate;
    }
    require_few_columns<Unreadable>(header_);
    fields_.clear();
    std::set<std::string> found;
    for (const std::string& name : header_) {
      const std::string& field = fields_.emplace_back(input_.state.names.field(name));
      if (has_one_name(field) && !found.insert(field).second)
        lines_.fail<Unreadable>("the header has two columns for \"", field, "\"; rename one");
    }
    const auto is_text = [](const std::string& field) {
      return is_one_of(field, {"text", "title", "body", "prompt"});
    };
    return std::ranges::any_of(found, is_text) ? found.size() : 0;
  }

  static Diagnostic quoting_advice() {
    return compose(
        "; a quote inside a field is doubled, not put after a backslash, and the field quoted. If "
        "this file never quotes its fields, pass ",
        Option{"ReadOptions::quotes", "false"});
  }

  std::optional<std::vector<std::string>> next_cells() {
    const auto first = lines_.next();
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
    for (bool warned = false; !row.complete;) {
      const auto line = lines_.continuation();
      if (!line || !row.feed(*line)) fail_unclosed();
      if (separator_ == '\t' && line->find('\t') < line->find('"') && !std::exchange(warned, true))
        input_.warn("quoted fields that take in lines that look like rows", quoting_advice());
    }
    require_few_columns<InputError>(row.cells);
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
    for (std::size_t c = 0; c < std::min(cells.size(), header_.size()); ++c)
      object[header_[c]] = value_of(cells[c], fields_[c]);
    return object;
  }

  /// A cell has no type, so exporters spell nulls, numbers and lists in it as they please.
  Json value_of(std::string_view cell, std::string_view field) const {
    // These few could not be meant, but "null" may be a tag, and "None" a comment.
    if (cell.empty() || is_one_of(cell, {"NULL", "\\N", "NaN"})) return {};
    if (!is_one_of(field, {"text", "title", "body", "prompt", "response", "tags"}) &&
        is_one_of(cell, {"null", "nan", "None", "NaT", "NA", "<NA>"}))
      return {};
    if (field == "id" || field == "article_id") return id_of(cell, field);
    const bool is_list = is_one_of(field, {"tags", "comments", "replies"}) && cell.starts_with('[');
    return is_list ? json_in_text(cell, lines_) : Json(cell);
  }

  /// pandas writes 17 as 17.0 in a column that has gaps.
  std::string_view id_of(std::string_view cell, std::string_view field) const {
    constexpr std::string_view exact_below = "9007199254740992.0";
    const bool is_float =
        cell.ends_with(".0") && cell.find_first_not_of("0123456789") == cell.size() - 2;
    const bool is_rounded =
        (is_float && std::pair(cell.size(), cell) >= std::pair(exact_below.size(), exact_below)) ||
        (cell.find('+') != std::string_view::npos &&
         cell.find_first_of("Ee") + 1 == cell.find('+') && cell.front() != '+' &&
         cell.find_first_not_of("0123456789.,Ee+") == std::string_view::npos);
    if (is_rounded) {
      lines_.fail("the ", field, " '", cell.substr(0, 40),
                  "' has been rounded by a spreadsheet or by pandas; format that column as text");
    }
    return cell.substr(0, cell.size() - (is_float && cell.size() > 2 ? 2 : 0));
  }

  Input input_;
  LineReader& lines_;
  char separator_;
  std::vector<std::string> header_;
  std::vector<std::string> fields_;  ///< Our name for each column, or "".
};

}  // namespace topiccomment::detail

#endif
