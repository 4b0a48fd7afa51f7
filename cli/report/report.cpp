#include "report.hpp"

#include <filesystem>

#include "../input.hpp"
#include "../messages.hpp"
#include "page.hpp"
#include "results.hpp"
#include "topiccomment/core/names.hpp"
#include "topiccomment/io/output_file.hpp"
#include "topiccomment/io/topic_survey.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

/// Only "<" can end a script element or start a comment in it, and JSON has one only in a string.
std::string safe_in_script(std::string_view json) {
  std::string safe;
  for (const char c : json)
    safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

void add_survey(Json& row, const tc::SurveyedTopic& topic) {
  row["strongest_in"] = topic.strongest_in;
  row["runners_up"] = topic.runners_up;
  row["typical"] = Json::array();
  for (const tc::Comment& comment : topic.typical)
    row["typical"].push_back(
        {{"id", comment.id}, {"text", comment.text}, {"generated", comment.generated}});
}

}  // namespace

Report::Report(const Arguments& arguments, Terminal& terminal)
    : arguments_(arguments), terminal_(terminal) {
  tc::require_replaceable(arguments.output, "<!-- topiccomment report -->");
  const auto take = [this](const std::string& section, const Json& row) {
    add(section, json_text(row));
  };
  for (const std::string& path : arguments.results) {
    if (read_results(path, take) == 0) terminal.warning(path + " holds no results");
  }
}

void Report::model(tc::ModelKind kind, const std::vector<Words>& topic_words,
                   std::optional<std::size_t> indexed_comments) {
  Json about{{"file", std::filesystem::path(arguments_.model).filename().string()},
             {"kind", tc::name_of(tc::model_names, kind)}};
  if (indexed_comments) about["comments"] = *indexed_comments;
  add("model", json_text(about));
  if (topic_words.empty()) return;

  std::vector<tc::SurveyedTopic> survey;
  if (indexed_comments) survey = tc::survey_topics(arguments_.index, topic_words.size());
  for (std::size_t topic = 0; topic < topic_words.size(); ++topic) {
    Json row{{"topic", topic}, {"words", topic_words[topic]}};
    if (!survey.empty()) add_survey(row, survey[topic]);
    add("topics", json_text(row));
    Words& name = topic_names_.emplace_back(topic_words[topic]);
    name.resize(std::min<std::size_t>(name.size(), 3));
  }
}

std::vector<tc::Record> Report::read(const std::string& section,
                                     const std::vector<std::string>& files) {
  std::vector<tc::Record> records;
  if (files.empty()) return records;
  Arguments call = arguments_;
  call.files = files;
  read_records(call, terminal_, "reading", [&](tc::Record record) {
    if (records.size() < arguments_.limit) return records.push_back(std::move(record));
    ++left_out_[section];
  });
  if (records.empty()) terminal_.warning("the input is empty");
  return records;
}

void Report::suggestions(const tc::Record& article, const tc::Suggestions& found) {
  const tc::Article query = article.as_article();
  add("articles", suggestions_row(article, found, topic_names_)
                      .add("title", query.title)
                      .add("body", query.body)
                      .text());
}

void Report::replies(const tc::Article& prompt, const tc::Replies& written, bool gated) {
  add("replies", json_text(replies_row(prompt, written, gated)));
}

void Report::add(const std::string& section, std::string row) {
  std::vector<std::string>& rows = rows_[section];
  if ((section == "articles" || section == "replies") && rows.size() == arguments_.limit) {
    ++left_out_[section];
  } else {
    rows.push_back(std::move(row));
  }
}

void Report::write() {
  require<tc::InputError>(rows_.size() > rows_.count("model"),
                          "nothing to report: no topics, articles, prompts or results were given");
  std::string data = "{\"left_out\": " + json_text(left_out_);
  for (const auto& [section, rows] : rows_) {
    data += ",\n\"" + section + "\": [\n";
    for (const std::string& row : rows) data += row + (&row == &rows.back() ? "]" : ",\n");
  }
  constexpr std::string_view place = "{{data}}";
  std::string html = report_page;
  html.replace(html.find(place), place.size(), safe_in_script(data + '}'));
  tc::save_text(html, arguments_.output);
  terminal_.note("wrote " + arguments_.output);
  for (const auto& [section, count] : left_out_)
    terminal_.warning(
        join(count, " records are left out of the ", section, "; --limit shows more"));
}

}  // namespace cli
