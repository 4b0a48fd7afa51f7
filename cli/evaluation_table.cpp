#include "evaluation_table.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <vector>

#include "messages.hpp"
#include "terminal.hpp"
#include "topiccomment/core/names.hpp"

namespace cli {
namespace {

using Cells = std::vector<std::string>;

std::string caption(const topiccomment::EvaluationRow& first) {
  using topiccomment::Protocol;
  switch (first.protocol) {
    case Protocol::pool:
      return join(first.items, " articles, each against all test comments");
    case Protocol::unshared:
      return join(first.items,
                  " articles, each against the test comments that share no word with it");
    case Protocol::candidates:
      return join(first.items, " articles, each with up to 200 candidates");
    case Protocol::generative:
      return join(first.items,
                  " articles, each with up to five references; METEOR as in NLTK, with exact and "
                  "stem matches");
    case Protocol::topics:
      return "ten words a topic; perplexity is an upper bound, over each model's own vocabulary";
    case Protocol::replies:
      return join(first.items,
                  " prompts, five replies each; the bound and the KL are in nats a response");
    case Protocol::linked:
      return join(
          first.items,
          " articles, each against other articles' comments; those on a linked one are correct");
  }
  return {};
}

std::string estimate_text(const topiccomment::Estimate& estimate) {
  const int decimals = estimate.value >= 100 ? 0 : 3;
  const auto fixed = [=](double value) {
    return join(std::fixed, std::setprecision(decimals), value);
  };
  if (estimate.low == estimate.high) return fixed(estimate.value);
  return fixed(estimate.value) + " [" + fixed(estimate.low) + ", " + fixed(estimate.high) + ']';
}

/// The names come last, since a terminal's width for them is not known.
void print_table(std::span<const topiccomment::EvaluationRow> rows,
                 std::span<const std::string> models) {
  Cells metrics;
  for (const auto& row : rows) {
    for (const auto& figure : row.figures) {
      if (std::ranges::count(metrics, figure.metric) == 0) metrics.push_back(figure.metric);
    }
  }
  const std::size_t columns = metrics.size();
  std::vector<Cells> table{metrics};
  table[0].emplace_back("system");
  for (const auto& row : rows) {
    Cells& cells = table.emplace_back(columns, "-");
    for (const auto& [metric, estimate] : row.figures)
      *(cells.begin() + (std::ranges::find(metrics, metric) - metrics.begin())) =
          estimate_text(estimate);
    cells.push_back(row.model ? printable(models[*row.model]) : "chance");
    if (!row.scorer_name().empty()) cells.back() += ", " + row.scorer_name();
  }

  std::vector<std::size_t> widths(columns);
  for (const Cells& cells : table) {
    for (std::size_t c = 0; c < columns; ++c) widths[c] = std::max(widths[c], cells[c].size());
  }
  std::cout << name_of(topiccomment::protocol_names, rows.front().protocol) << ": "
            << caption(rows.front()) << '\n';
  for (const Cells& cells : table) {
    for (std::size_t c = 0; c < columns; ++c)
      std::cout << cells[c] << std::string(widths[c] + 2 - cells[c].size(), ' ');
    std::cout << cells.back() << '\n';
  }
  std::cout << '\n';
}

}  // namespace

void print_evaluation_tables(std::span<const topiccomment::EvaluationRow> rows,
                             std::span<const std::string> models) {
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(),
                                  [&](const auto& row) { return row.protocol != first->protocol; });
    print_table({first, end}, models);
    first = end;
  }
  std::cout << "Brackets hold 95% bootstrap intervals.\n";
}

}  // namespace cli
