#include "output.hpp"

#include <initializer_list>
#include <iomanip>
#include <iostream>

#include "evaluation_table.hpp"
#include "json_rows.hpp"
#include "messages.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

void print(const Json& json) { std::cout << json_text(json) << '\n'; }

void print(const JsonObject& row) { std::cout << row.text() << '\n'; }

std::string score_text(float score) { return join(std::fixed, std::setprecision(3), score); }

constexpr const char* generated_mark = "(generated) ";

std::string gates_text(const tc::Reply& reply) {
  std::string text;
  for (const auto& [word, gate] : reply.words)
    text += join(' ', word, ' ', std::lround(100 * gate), "% ");
  return text;
}

std::string why_text(const tc::Why& why, std::span<const Words> topic_words) {
  const auto listed = [](const Words& words) {
    std::string text;
    for (const std::string& word : words) text += ' ' + word;
    return text;
  };
  std::string text = why.words.empty() ? "no shared word" : "words:" + listed(why.words);
  for (const std::size_t topic : why.topics)
    text += join("; topic ", topic, ':', listed(topic_words[topic]));
  return text;
}

/// Those of the parts that are not empty, with spaces between.
std::string spaced(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() || part.empty() ? "" : " ") + part;
  return text;
}

std::string author_text(const tc::Comment& comment) {
  return comment.author.empty() ? "" : "by " + comment.author;
}

/// As in: by NAME on "TITLE" ADDRESS.
std::string source_text(const tc::Suggestion& hit) {
  return spaced({author_text(hit),
                 hit.article_title.empty() ? "" : "on \"" + hit.article_title + '"',
                 hit.url.empty() ? hit.article_url : hit.url});
}

std::string fields_text(const tc::Comment& comment) {
  std::string text;
  for (const auto& [name, value] : comment.fields)
    text += join(text.empty() ? "" : "; ", name, ": ", value);
  return text;
}

void print_heading(const tc::Record& article, const tc::Suggestions& found) {
  const bool titled = article.article && !article.article->title.empty();
  std::cout << printable(article.id + (titled ? ": " + article.article->title : "")) << '\n';
  if (found.no_known_words) {
    std::cout << "  (none of its words could be matched)\n";
  } else if (found.weak) {
    std::cout << "  (nothing fits well: the index seems to hold nothing on its subject)\n";
  }
}

}  // namespace

void Output::evaluation(std::span<const tc::EvaluationRow> rows,
                        std::span<const std::string> models) const {
  if (!jsonl_) return print_evaluation_tables(rows, models);
  for (const tc::EvaluationRow& row : rows) print(evaluation_row(row, models));
}

void Output::epoch(const std::string& model, const tc::TrainOptions& options,
                   const tc::EpochReport& report) const {
  if (jsonl_) std::cout << json_text(epoch_row(model, options, report)) << std::endl;
}

void Output::suggestions(const tc::Record& article, const tc::Suggestions& found) const {
  if (jsonl_) return print(suggestions_row(article, found, topic_words_));
  print_heading(article, found);
  for (const tc::Suggestion& hit : found) print_hit(hit, source_text(hit));
}

void Output::suggestions_by_article(const tc::Record& article, const tc::Suggestions& found) const {
  if (jsonl_) return print(by_article_row(article, found, topic_words_));
  print_heading(article, found);
  for (const auto thread : threads_of(found)) {
    const tc::Suggestion& first = thread.front();
    std::cout << "  "
              << printable(
                     spaced({'[' + first.article_id + ']', first.article_title, first.article_url}))
              << '\n';
    for (const tc::Suggestion& hit : thread) print_hit(hit, spaced({author_text(hit), hit.url}));
  }
}

void Output::print_hit(const tc::Suggestion& hit, const std::string& source) const {
  std::cout << std::setw(8) << score_text(hit.score) << "  "
            << (hit.generated ? generated_mark : "") << printable('[' + hit.id + "] " + hit.text)
            << '\n';
  const auto print_below = [](const std::string& line) {
    if (!line.empty()) std::cout << std::string(10, ' ') << printable(line) << '\n';
  };
  print_below(source);
  print_below(fields_text(hit));
  if (topic_words_) print_below(why_text(hit.why, *topic_words_));
}

void Output::replies(const tc::Record& prompt, const tc::Replies& written, bool show_gates) const {
  const tc::Article article = prompt.as_article();
  if (jsonl_) return print(replies_row(article, written, show_gates));
  std::cout << printable(article.title.empty() ? article.body : article.title) << '\n';
  if (written.no_known_words) std::cout << "  (the model knows none of its words)\n";
  if (written.prompt_cut) std::cout << "  (the model read only its start)\n";
  for (const tc::Reply& reply : written) {
    std::cout << std::setw(8) << score_text(reply.score) << "  " << generated_mark
              << printable(reply.text) << '\n';
    if (show_gates) std::cout << std::string(9, ' ') << printable(gates_text(reply)) << '\n';
  }
}

void Output::bad_record(const std::string& message) const {
  if (jsonl_) return print(Json{{"error", message}});
  std::cout << "(skipped " << printable(message) << ")\n";
}

void Output::wrong_request(const tc::Record& request, const std::string& cause) const {
  const std::string message = R"(wrong "options": )" + cause;
  if (!jsonl_) return bad_record(request.id + ": " + message);
  print(Json{{"id", id_json(request.id, request.numeric_id)}, {"error", message}});
}

void Output::facts(std::span<const tc::Fact> facts) const {
  Json row;
  for (const auto& [name, json] : facts) {
    const Json& value = row[name] = Json::parse(json);
    if (jsonl_) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : json;
    std::cout << std::left << std::setw(21) << printable(name) << ' ' << printable(text) << '\n';
  }
  if (jsonl_) print(row);
}

void Output::topic(std::size_t topic, const std::vector<std::string>& words) const {
  if (jsonl_) return print(Json{{"topic", topic}, {"words", words}});
  std::cout << std::setw(3) << topic << ' ';
  for (const std::string& word : words) std::cout << ' ' << printable(word);
  std::cout << '\n';
}

void Output::hits(std::size_t query, std::span<const tc::Hit> hits) const {
  if (jsonl_) {
    Json row{{"query", query}, {"ids", Json::array()}, {"scores", Json::array()}};
    for (const tc::Hit& hit : hits) {
      row["ids"].push_back(hit.row);
      row["scores"].push_back(hit.score);
    }
    return print(row);
  }
  std::cout << query << ':';
  for (const tc::Hit& hit : hits) std::cout << ' ' << hit.row << " (" << hit.score << ')';
  std::cout << '\n';
}

}  // namespace cli
