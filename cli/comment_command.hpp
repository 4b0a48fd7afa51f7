#pragma once

// The command `comment`. Rank 0 alone reads the articles, since no other gets standard input.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iomanip>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/commenter/sharded_commenter.hpp"

namespace cli {

namespace tc = topiccomment;

/// Readies the output for the scorer and the explanations that the call asks for.
template <tc::FloatDevice D>
tc::Scorer prepare_scoring(const tc::Model<D>& model, const Arguments& arguments, Output& output) {
  std::vector<std::vector<std::string>> topics;
  for (std::size_t t = 0; t < model.topics(); ++t) topics.push_back(model.topic_words(t, 3));
  if (arguments.why) output.explain_with(std::move(topics));
  return model.choose(arguments.scorer);
}

inline tc::SuggestOptions suggest_options(const Arguments& arguments, tc::Scorer scorer) {
  tc::SuggestOptions options = arguments.suggest;
  options.count = arguments.k;
  options.scorer = scorer;
  options.explain = arguments.why;
  options.recall = arguments.recall.value_or(1);
  if (!arguments.block_list.empty()) {
    for (const std::string& line : read_lines(arguments.block_list, arguments.team)) {
      std::istringstream entries(line);
      for (std::string entry; std::getline(entries >> std::ws, entry, ',');)
        options.filter.blocked.push_back(entry);
    }
  }
  tc::check(options);
  return options;
}

/// Rank 0's articles, on every rank.
inline std::vector<tc::Article> share_articles(const tc::Team& team,
                                               std::span<const tc::Article> articles = {}) {
  std::vector<std::string> fields;
  for (const tc::Article& article : articles) {
    const auto* bytes = reinterpret_cast<const char*>(article.vector.data());
    fields.insert(fields.end(),
                  {article.title, article.body, article.id,
                   std::string(bytes, bytes + article.vector.size() * sizeof(float))});
  }
  fields = tc::broadcast(team, fields);
  std::vector<tc::Article> shared;
  for (std::size_t i = 0; i < fields.size(); i += 4) {
    shared.push_back({std::move(fields[i]), std::move(fields[i + 1]), std::move(fields[i + 2])});
    std::vector<float>& vector = shared.back().vector;
    vector.resize(fields[i + 3].size() / sizeof(float));
    std::ranges::copy(fields[i + 3], reinterpret_cast<char*>(vector.data()));
  }
  return shared;
}

inline std::string recall_note(const tc::MeasuredRecall& recall, std::size_t k) {
  if (!recall.approximate) return "searching exactly, with a recall of 1: " + recall.why_exact;
  return join("approximate search: recall@", k, " is ", std::fixed, std::setprecision(3),
              recall.value, " against exact search, on ", recall.articles,
              " of the model's articles");
}

inline void write_suggestions(
    const Arguments& arguments, Terminal& terminal, const Output& output,
    const std::function<std::vector<tc::Suggestions>(std::span<const tc::Article>)>& suggest) {
  const tc::Filter& filter = arguments.suggest.filter;
  bool recall_told = false;
  std::size_t unnamed = 0;
  std::size_t unanswered = 0;
  in_batches(arguments, terminal, [&](auto records, auto articles) {
    const std::vector<tc::Suggestions> found = suggest(articles);
    if (arguments.recall.value_or(1) < 1 && !found.empty() && !std::exchange(recall_told, true))
      terminal.note(recall_note(found.front().recall, arguments.k));
    for (std::size_t i = 0; i < records.size(); ++i) {
      arguments.suggest.by_article ? output.suggestions_by_article(records[i], found[i])
                                   : output.suggestions(records[i], found[i]);
      if (filter.exclude_own && articles[i].id.empty() && unnamed++ == 0)
        terminal.warning("--exclude-own does nothing for an article with no id");
      if ((!filter.tags.empty() || filter.since || filter.before) && found[i].hits.empty() &&
          !found[i].no_known_words && unanswered++ == 0)
        terminal.warning(
            R"(no comment passes for an article; --tag needs comments with "tags", and --since and --before with a "date")");
    }
    std::cout.flush();  // the next batch may take long
  });
}

inline void warn_if_superseded(bool superseded, bool& warned, Terminal& terminal) {
  if (!superseded || std::exchange(warned, true)) return;
  terminal.warning(
      "the index has moved to another model; start again with that one to see new comments");
}

template <tc::FloatDevice D>
void comment_on_ranks(tc::Model<D> model, const Arguments& arguments, Terminal& terminal) {
  const tc::Team& team = arguments.team;
  tc::ShardedCommenter<D> commenter(std::move(model), arguments.index, team);
  Output output(arguments.format);
  auto options = suggest_options(arguments, prepare_scoring(commenter.model(), arguments, output));
  bool warned = false;
  const auto suggest = [&](std::span<const tc::Article> articles) {
    warn_if_superseded(commenter.is_superseded(), warned, terminal);
    return commenter.suggest_each(articles, options);
  };
  if (team.leads()) {
    write_suggestions(arguments, terminal, output, [&](std::span<const tc::Article> articles) {
      return suggest(share_articles(team, articles));
    });
    share_articles(team);  // none: the input has ended
    return;
  }
  options.explain = false;  // it is only for printing
  for (std::vector<tc::Article> articles; !(articles = share_articles(team)).empty();) {
    try {
      suggest(articles);
    } catch (const tc::InputError&) {  // rank 0 has it too, and skips it or ends the job
    }
  }
}

template <tc::FloatDevice D>
void comment(const D& device, const Arguments& arguments, Terminal& terminal) {
  tc::Model<D> model = tc::load_model(device, arguments.model);
  if (!arguments.team.alone()) return comment_on_ranks(std::move(model), arguments, terminal);
  const auto commenter = tc::BasicCommenter<D>::open(std::move(model), arguments.index);
  Output output(arguments.format);
  const auto options =
      suggest_options(arguments, prepare_scoring(commenter.model(), arguments, output));
  bool warned = false;
  write_suggestions(arguments, terminal, output, [&](std::span<const tc::Article> articles) {
    warn_if_superseded(commenter.is_superseded(), warned, terminal);
    return commenter.suggest_each(articles, options);
  });
}

}  // namespace cli
