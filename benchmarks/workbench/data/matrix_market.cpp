// Eigen has a reader too, but it ignores symmetry and misreads patterns and arrays without a word.

#include "data/matrix_market.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>

namespace bench {
namespace {

/// Above any matrix of the SuiteSparse collection, and low enough that no header can ask for much.
constexpr std::size_t longest_side = std::size_t{1} << 28;

/// For a message. It shows the bytes that would be invisible, such as those of a no-break space.
std::string quote(std::string_view text) {
  std::string shown;
  for (const char c : text.substr(0, 40)) {
    const int byte = static_cast<unsigned char>(c);
    shown += byte >= ' ' && byte <= '~' ? std::string(1, c)
                                        : join("\\x", std::hex, byte / 16, byte % 16);
  }
  return join('\'', shown, '\'');
}

/// The text, a line and a field at a time.
class Lines {
 public:
  Lines(std::string_view text, const std::string& source) : rest_(text), source_(source) {}

  bool next() {
    if (rest_.empty()) return false;
    const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
    line_ = rest_.substr(0, end);
    rest_.remove_prefix(end);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : !rest_.empty());
    ++number_;
    return true;
  }

  /// Passes over comments and empty lines.
  bool next_with_data() {
    while (next()) {
      const std::size_t start = line_.find_first_not_of(blanks);
      if (start != std::string_view::npos && line_[start] != '%') return true;
    }
    return false;
  }

  /// Empty at the end of the line.
  std::string_view field() {
    line_.remove_prefix(std::min(line_.find_first_not_of(blanks), line_.size()));
    const std::string_view found = line_.substr(0, line_.find_first_of(blanks));
    line_.remove_prefix(found.size());
    return found;
  }

  std::string keyword() {
    std::string word(field());
    for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return word;
  }

  template <std::totally_ordered Number>
  Number number(const char* what, Number least, Number most) {
    const std::string_view text = field();
    expect(!text.empty(), "the ", what, " is missing");
    Number value{};
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + text.starts_with('+'), end, value);
    if (parsed.ec == std::errc{} && parsed.ptr == end && value >= least && value <= most)
      return value;
    fail("the ", what, " is ", quote(text), ", not a ", std::integral<Number> ? "whole " : "",
         "number from ", least, " to ", most);
  }

  void expect_end() {
    const std::string_view more = field();
    if (!more.empty()) fail(quote(more), " is a field too many");
  }

  template <tc::detail::Printable... Parts>
  void expect(bool holds, const Parts&... message) const {
    if (!holds) fail(message...);
  }
  template <tc::detail::Printable... Parts>
  [[noreturn]] void fail(const Parts&... message) const {
    throw tc::InputError(join(source_, ", line ", number_, ": ", message...));
  }

 private:
  static constexpr std::string_view blanks = " \t";

  std::string_view rest_, line_;
  const std::string& source_;
  std::size_t number_ = 0;
};

struct Header {
  explicit Header(Lines& lines) {
    lines.next();
    const std::string banner = lines.keyword();
    lines.expect(
        banner == "%%matrixmarket", "it starts with ", quote(banner),
        ", so it is neither .npy nor Matrix Market; unpack a packed file, and save text as UTF-8");
    const auto one_of = [&](const char* what, std::initializer_list<std::string_view> known) {
      std::string word = lines.keyword();
      std::string all;
      for (const std::string_view name : known) all += join(all.empty() ? "" : ", ", name);
      lines.expect(std::ranges::count(known, word) > 0, "the ", what, " is ", quote(word),
                   ", not one of: ", all);
      return word;
    };
    one_of("object", {"matrix"});
    is_array = one_of("format", {"coordinate", "array"}) == "array";
    is_pattern =
        one_of("field", {"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern";
    const std::string symmetry =
        one_of("symmetry", {"general", "symmetric", "hermitian", "skew-symmetric"});
    if (symmetry != "general") mirror = symmetry == "skew-symmetric" ? -1 : 1;
    lines.expect(!(is_array && is_pattern), "an array cannot be a pattern");

    lines.expect(lines.next_with_data(), "the file ends before its sizes");
    rows = lines.number<std::size_t>("number of rows", 1, longest_side);
    cols = lines.number<std::size_t>("number of columns", 1, longest_side);
    lines.expect(mirror == 0 || rows == cols, "a ", symmetry, " matrix must be square");
    const std::size_t triangle = rows * (rows + 1) / 2 - (mirror < 0 ? rows : 0);
    entries = mirror == 0 ? rows * cols : triangle;
    if (!is_array) entries = lines.number<std::size_t>("number of entries", 0, INT32_MAX);
    lines.expect_end();
  }

  /// An array is stored by column, and a symmetric one only from the diagonal down.
  std::size_t first_row(std::size_t col) const { return mirror == 0 ? 0 : col + (mirror < 0); }

  bool is_array, is_pattern;
  float mirror = 0;  ///< What an entry is multiplied by across the diagonal.
  std::size_t rows, cols, entries;
};

struct Entry {
  std::uint32_t row, col;
  float value;
};

std::vector<Entry> read_entries(Lines& lines, const Header& header) {
  constexpr double largest = std::numeric_limits<float>::max();
  std::vector<Entry> entries;
  std::size_t col = 0;
  std::size_t row = header.first_row(col);
  bool below = false, above = false;
  for (std::size_t read = 0; read < header.entries; ++read, ++row) {
    lines.expect(lines.next_with_data(), "the file ends after ", read, " of its ", header.entries,
                 " entries");
    if (!header.is_array) {
      row = lines.number<std::size_t>("row", 1, header.rows) - 1;
      col = lines.number<std::size_t>("column", 1, header.cols) - 1;
    } else if (row == header.rows) {
      row = header.first_row(++col);
    }
    const double value = header.is_pattern ? 1 : lines.number("value", -largest, largest);
    lines.expect_end();
    below |= row > col;
    above |= row < col;
    lines.expect(header.mirror == 0 || !(below && above),
                 "there are entries on both sides of the diagonal, so the symmetry is 'general'");
    const Entry entry{static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(col),
                      static_cast<float>(value)};
    if (entry.value == 0) continue;
    entries.push_back(entry);
    if (header.mirror != 0 && row != col)
      entries.push_back({entry.col, entry.row, header.mirror * entry.value});
  }
  lines.expect(!lines.next_with_data(), "there are more than the ", header.entries,
               " entries that the file declares");
  return entries;
}

}  // namespace

SparseRows read_matrix_market(std::string_view text, const std::string& source) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  require<tc::InputError>(!text.empty(), source, ": is empty");
  Lines lines(text, source);
  const Header header(lines);
  std::vector<Entry> entries = read_entries(lines, header);
  std::ranges::stable_sort(entries, {}, [](Entry e) { return std::pair(e.row, e.col); });

  SparseRows matrix{header.cols};
  for (const Entry& entry : entries) {
    while (matrix.rows() < entry.row) matrix.end_row();
    matrix.add(entry.col, entry.value);
  }
  while (matrix.rows() < header.rows) matrix.end_row();
  return matrix;
}

}  // namespace bench
