#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>

#include "../../../cli/terminal.hpp"
#include "device.hpp"
#include "results/result.hpp"

namespace bench {
namespace {

using Cells = std::vector<std::string>;

/// Under each of its titles, aligned columns and then notes.
class Table {
 public:
  explicit Table(Cells heading) : heading_(std::move(heading)) {}

  void add(const std::string& title, Cells row, const std::string& note = "") {
    if (blocks_.empty() || blocks_.back().title != title)
      blocks_.push_back({title, {heading_}, {}});
    if (!note.empty()) blocks_.back().notes.push_back(join(row[0], ": ", note));
    for (std::string& cell : row) cell = cli::printable(cell);
    blocks_.back().rows.push_back(row);
  }

  std::string text() const {
    std::string all;
    for (const Block& block : blocks_) {
      all += join(all.empty() ? "" : "\n", cli::printable(block.title), '\n');
      std::vector<std::size_t> widths(heading_.size());
      for (const Cells& row : block.rows) {
        for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
      }
      for (const Cells& row : block.rows) {
        for (std::size_t c = 0; c < row.size(); ++c)
          all += "  " + row[c] + std::string(widths[c] - row[c].size(), ' ');
        all.erase(all.find_last_not_of(' ') + 1) += '\n';
      }
      for (const std::string& note : block.notes) all += "  * " + cli::printable(note) + '\n';
    }
    return all;
  }

 private:
  struct Block {
    std::string title;
    std::vector<Cells> rows;
    Cells notes;
  };

  Cells heading_;
  std::vector<Block> blocks_;
};

std::string percent(double share) {
  return join(std::fixed, std::setprecision(share < 0.0995 ? 1 : 0), 100 * share, '%');
}

std::string factor(double ratio) { return join(std::fixed, std::setprecision(2), ratio, 'x'); }

std::string place(const std::string& device, const std::string& hardware, std::size_t threads) {
  return join(device, " (", hardware, ", ", threads, threads == 1 ? " thread)" : " threads)");
}

}  // namespace

std::string with_prefix(double value, const std::string& unit) {
  constexpr std::array prefixes{"n", "u", "m", "", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (value *= 1e9; value >= 999.5 && prefix + 1 < prefixes.size(); value /= 1000) ++prefix;
  return join(std::setprecision(3), value, ' ', prefixes[prefix], unit);
}

std::string as_table(const Results& results) {
  const bool any_timed =
      std::ranges::any_of(results, [](const Result& r) { return r.measured.has_value(); });
  Table table(any_timed ? Cells{"rung", "check", "time", "spread", "bytes", "operations", "of roof",
                                "bound by", "beside the peer"}
                        : Cells{"rung", "check"});
  for (const Result& result : results) {
    Cells row{result.rung, result.status == "wrong" ? "WRONG" : result.status};
    std::string note = result.message;
    if (const auto& m = result.measured) {
      row.insert(row.end(),
                 {with_prefix(m->seconds, "s"), percent(m->spread), with_prefix(m->bytes, "B"),
                  with_prefix(m->operations, " ") + m->arithmetic, percent(m->share()), m->bound,
                  m->peer.empty() ? "" : join(factor(m->ratio), ' ', m->peer)});
      if (m->share() > 1.005) {
        note += join(note.empty() ? "" : "; ",
                     "above the roof, so it skips work that is counted, finds more in the caches, "
                     "or the machine was busy as the roof was measured");
      }
    }
    table.add(join(result.kernel, ' ', result.shape, " on ",
                   place(result.device, result.hardware, result.threads),
                   result.device == "emulator" ? ", which is never timed" : ""),
              row, note);
  }
  return table.text();
}

std::string as_table(const Rates& roof) {
  Table table({"resource", "working set", "instructions", "a second"});
  for (const Rate& rate : roof.rates) {
    const bool moves = rate.working_set > 0;
    table.add("The roof of " + place(roof.device, roof.hardware, roof.threads),
              {rate.resource, moves ? with_prefix(static_cast<double>(rate.working_set), "B") : "",
               rate.instructions, with_prefix(rate.per_second, moves ? "B" : "")});
  }
  return table.text();
}

std::string as_table(const std::vector<Change>& changes) {
  Table table({"rung", "before", "after", "speed-up", ""});
  const auto time = [](double seconds) { return seconds > 0 ? with_prefix(seconds, "s") : "-"; };
  for (const Change& change : changes) {
    table.add(join(change.kernel, ' ', change.shape, " on ", change.device),
              {change.rung, time(change.before), time(change.after),
               change.before > 0 && change.after > 0 ? factor(change.before / change.after) : "-",
               change.within_spread ? "within the spread" : ""},
              change.note);
  }
  return table.text();
}

}  // namespace bench
