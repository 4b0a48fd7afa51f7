#pragma once

// The command `comment`. Rank 0 alone reads the articles, since no other gets standard input.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iomanip>
#include <iostream>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "requests.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/commenter/sharded_commenter.hpp"

namespace cli {

namespace tc = topiccomment;

/// The output for each request. The topics are named once, when the first one asks for --why.
template <tc::FloatDevice D>
class ScoredOutput {
 public:
  ScoredOutput(const tc::Model<D>& model, const std::string& format)
      : model_(model), plain_(format) {}

  const Output& get(bool explain) {
    if (!explain) return plain_;
    if (explaining_) return *explaining_;
    std::vector<std::vector<std::string>> topics;
    for (std::size_t t = 0; t < model_.topics(); ++t) topics.push_back(model_.topic_words(t, 3));
    explaining_.emplace(plain_).explain_with(std::move(topics));
    return *explaining_;
  }

 private:
  const tc::Model<D>& model_;
  Output plain_;
  std::optional<Output> explaining_;
};

inline Arguments with_block_list(Arguments call) {
  if (call.block_list.empty()) return call;
  for (const std::string& line : read_lines(call.block_list, call.team)) {
    std::istringstream entries(line);
    for (std::string entry; std::getline(entries >> std::ws, entry, ',');)
      call.suggest.filter.blocked.push_back(entry);
  }
  return call;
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

/// Says each thing that is worth knowing about the answers once.
class Remarks {
 public:
  explicit Remarks(Terminal& terminal) : terminal_(terminal) {}

  void on(const tc::Article& article, const tc::SuggestOptions& options,
          const tc::Suggestions& found) {
    const tc::Filter& filter = options.filter;
    if (options.recall < 1 && !std::exchange(recall_told_, true))
      terminal_.note(recall_note(found.recall, options.count));
    if (filter.exclude_own && article.id.empty())
      warn("--exclude-own does nothing for an article with no id");
    if ((!filter.tags.empty() || filter.since || filter.before) && found.hits.empty() &&
        !found.no_known_words)
      warn(
          R"(no comment passes for an article; --tag needs comments with "tags", and --since and --before with a "date")");
  }

  void on_index(bool is_superseded) {
    if (is_superseded)
      warn("the index has moved to another model; start again with that one to see new comments");
  }

 private:
  void warn(const std::string& line) {
    if (warned_.insert(line).second) terminal_.warning(line);
  }

  Terminal& terminal_;
  bool recall_told_ = false;
  std::set<std::string> warned_;
};

/// `suggest` gets the articles of some requests, their call, and their "options" as JSON.
template <tc::FloatDevice D>
void write_suggestions(
    const tc::Model<D>& model, const Arguments& arguments, Terminal& terminal, Remarks& remarks,
    const std::function<std::vector<tc::Suggestions>(std::span<const tc::Article>, const Arguments&,
                                                     const std::string&)>& suggest) {
  const auto check = [&](const Arguments& call) { tc::check(model, call.suggest); };
  ScoredOutput scored(model, arguments.format);
  answer_requests(arguments, terminal, check, [&](auto records, const Arguments& call) {
    const std::vector<tc::Article> articles = articles_of(records);
    const std::vector<tc::Suggestions> found = suggest(articles, call, records.front().options);
    const Output& output = scored.get(call.suggest.explain);
    for (std::size_t i = 0; i < records.size(); ++i) {
      call.suggest.by_article ? output.suggestions_by_article(records[i], found[i])
                              : output.suggestions(records[i], found[i]);
      remarks.on(articles[i], call.suggest, found[i]);
    }
    std::cout.flush();  // the next batch may take long
  });
}

template <tc::FloatDevice D>
void comment_on_ranks(const tc::Model<D>& model, const Arguments& arguments, Terminal& terminal) {
  const tc::Team& team = arguments.team;
  tc::ShardedCommenter<D> commenter(model, arguments.index, team);
  Remarks remarks(terminal);
  // Every rank works the options out from rank 0's JSON.
  const auto suggest = [&](std::span<const tc::Article> articles, const std::string& json) {
    const std::string asked = tc::broadcast(team, std::vector{json}).front();
    tc::SuggestOptions options = with_options(arguments, asked).suggest;
    options.explain = options.explain && team.leads();  // it is only for printing
    remarks.on_index(commenter.is_superseded());
    return commenter.suggest_each(articles, options);
  };
  if (team.leads()) {
    write_suggestions(model, arguments, terminal, remarks,
                      [&](auto articles, const Arguments& /*call*/, const std::string& json) {
                        return suggest(share_articles(team, articles), json);
                      });
    share_articles(team);  // none: the input has ended
    return;
  }
  for (std::vector<tc::Article> articles; !(articles = share_articles(team)).empty();) {
    try {
      suggest(articles, "");
    } catch (const tc::InputError&) {  // rank 0 has it too, and skips it or ends the job
    }
  }
}

template <tc::FloatDevice D>
void comment(const D& device, const Arguments& given, Terminal& terminal) {
  const Arguments arguments = with_block_list(given);
  const tc::Model<D> model = tc::load_model(device, arguments.model);
  tc::check(model, with_options(arguments, "").suggest);  // on every rank
  if (!arguments.team.alone()) return comment_on_ranks(model, arguments, terminal);
  const auto commenter = tc::BasicCommenter<D>::open(model, arguments.index);
  Remarks remarks(terminal);
  write_suggestions(model, arguments, terminal, remarks,
                    [&](auto articles, const Arguments& call, const std::string& /*json*/) {
                      remarks.on_index(commenter.is_superseded());
                      return commenter.suggest_each(articles, call.suggest);
                    });
}

}  // namespace cli
