#include "records.hpp"

#include <sstream>
#include <unordered_set>

#include "results.hpp"
#include "topiccomment/io/text_lines.hpp"
#include "topiccomment/topiccomment.hpp"

namespace bindings {

void Records::read(const Read& from, tc::ReadOptions options, Role role, bool skip_bad,
                   Watcher& watcher) {
  options.keep_every_record = role == Role::queries || role == Role::ranked;
  if (!options.keep_every_record) {
    options = tc::for_index(
        options,
        [&](const tc::Comment& comment) {
          add(Withheld{comment.id, false, comment.article_id.empty()}, role);
        },
        [&](const std::string& id) {
          add(Withheld{id, true}, role);
        });
  }
  options.on_warning = watcher.callbacks().on_warning;
  options.on_read = [&](std::size_t /*bytes*/) {
    if (!entries_.empty()) watcher.progress({"reading", entries_.size(), 0});
  };
  std::size_t bad = 0;
  std::string first_bad;
  const auto skip = [&](const tc::InputError& error) {
    if (bad++ == 0) first_bad = with_keywords(error.diagnostic());
  };
  if (skip_bad) options.on_bad_record = skip;
  tc::BareArticles bare;
  from(
      [&](tc::Record record) {
        if (role == Role::comments || role == Role::ranked) bare.notice(record);
        add(std::move(record), role);
      },
      options);
  bare.warn(options.on_warning);
  if (bad > 0)
    watcher.warn("skipped " + std::to_string(bad) + " bad records, such as " + first_bad);
}

void Records::extend(const Records& other, Role role, Watcher& watcher) {
  tc::BareArticles bare;
  for (const auto& entry : other.entries_) {
    const auto* record = std::get_if<tc::Record>(&entry);
    if (record != nullptr && role == Role::comments) bare.notice(*record);
    std::visit([&](const auto& either) { add(either, role); }, entry);
  }
  bare.warn(watcher.callbacks().on_warning);
}

void Records::add(tc::Record record, Role role) {
  const bool is_free_text = !record.article && record.comments.front().article_id.empty();
  if (role == Role::queries || (role == Role::articles && is_free_text)) {
    record.article = record.as_article();
    record.comments.clear();
  }
  entries_.emplace_back(std::move(record));
}

void Records::add(Withheld withheld, Role role) {
  // Posts and comments often share their numbers, so a draft must not take out a comment.
  withheld.is_article = withheld.is_article || (role == Role::articles && withheld.is_free_text);
  entries_.emplace_back(std::move(withheld));
}

tc::Corpus Records::as_corpus() const {
  tc::CorpusBuilder corpus;
  for (const auto& entry : entries_) {
    if (!std::holds_alternative<tc::Record>(entry)) continue;
    tc::Record record = std::get<tc::Record>(entry);
    // Only an index needed a name for it.
    if (record.article && !record.comments.empty() &&
        record.article->id == tc::checksum_id(*record.article))
      record.article->id.clear();
    corpus.add(std::move(record));
  }
  return std::move(corpus).finish();
}

tc::Update Records::update(bool joins) const {
  tc::UpdateBuilder update;
  for (const auto& entry : entries_) {
    if (const auto* withheld = std::get_if<Withheld>(&entry)) {
      withheld->is_article ? update.withhold_article(withheld->id)
                           : update.withhold_comment(withheld->id);
      continue;
    }
    if (joins) tc::require_no_doubt(std::get<tc::Record>(entry));
    update.add(std::get<tc::Record>(entry));
  }
  return std::move(update).finish();
}

std::vector<tc::Article> Records::queries() const {
  std::vector<tc::Article> articles;
  for (const auto& entry : entries_) {
    if (const auto* record = std::get_if<tc::Record>(&entry))
      articles.push_back(record->as_article());
  }
  return articles;
}

std::vector<tc::Comment> Records::comments() const { return update().comments; }

void Records::for_each_unembedded(
    const std::function<void(const std::string&, std::vector<float>&)>& visit) {
  std::vector<tc::Record*> records;
  std::unordered_set<std::string_view> with_body;
  for (auto& entry : entries_) {
    auto* record = std::get_if<tc::Record>(&entry);
    if (record == nullptr) continue;
    records.push_back(record);
    const auto& article = record->article;
    if (article && !article->body.empty() && !article->id.empty()) with_body.insert(article->id);
  }
  for (tc::Record* record : records) {
    // Exports repeat a title beside each comment. Its vector must not replace the whole article's.
    auto& article = record->article;
    if (article && article->vector.empty() &&
        !(article->body.empty() && with_body.contains(article->id)))
      visit(article->text(), article->vector);
    for (tc::Comment& comment : record->comments) {
      if (comment.vector.empty()) visit(comment.text, comment.vector);
    }
  }
}

namespace {

void read_paths(Records& records, const std::vector<Path>& paths, std::string_view keywords,
                Role role, bool skip_bad, nb::handle reporter) {
  const auto from = [&](const auto& take, const tc::ReadOptions& options) {
    tc::Reading reading(options);
    for (const Path& path : paths) reading.read(path, take);
    reading.finish();
  };
  watched(reporter, [&](Watcher& watcher) {
    records.read(from, parsed<tc::ReadOptions>(keywords), role, skip_bad, watcher);
  });
}

void read_lines(Records& records, std::string lines, const std::string& source,
                std::string_view keywords, Role role, bool skip_bad, nb::handle reporter) {
  std::istringstream stream(std::move(lines));
  const auto from = [&](const auto& take, tc::ReadOptions options) {
    options.format = tc::InputFormat::jsonl;
    options.encoding = "UTF-8";
    compiled::read_records(stream, source, take, options);
  };
  watched(reporter, [&](Watcher& watcher) {
    records.read(from, parsed<tc::ReadOptions>(keywords), role, skip_bad, watcher);
  });
}

void extend(Records& records, const Records& other, Role role, nb::handle reporter) {
  watched(reporter, [&](Watcher& watcher) { records.extend(other, role, watcher); });
}

nb::list unembedded_texts(Records& records) {
  nb::list texts;
  records.for_each_unembedded([&](const std::string& text, std::vector<float>& /*vector*/) {
    texts.append(python_text(text));
  });
  return texts;
}

/// `rows` has, for each of those texts, its row of `vectors`, or -1 for none.
void set_vectors(Records& records, const FloatRows& vectors,
                 const std::vector<std::int64_t>& rows) {
  const tc::MatrixView<const float> view = view_of(vectors);
  std::size_t next = 0;
  records.for_each_unembedded([&](const std::string& /*text*/, std::vector<float>& vector) {
    const auto row = static_cast<std::size_t>(rows.at(next++));
    if (row < view.rows) vector.assign(view.row(row), view.row(row + 1));
  });
}

nb::list articles_as_json(const Records& records) {
  nb::list lines;
  for (const tc::Article& article : records.update().articles)
    lines.append(python_text(tc::article_json(article)));
  return lines;
}

nb::list comments_as_json(const Records& records) {
  nb::list lines;
  for (const tc::Comment& comment : records.comments())
    lines.append(python_text(tc::comment_json(comment)));
  return lines;
}

}  // namespace

void bind_records(nb::module_& module) {
  module.def("lines_of",
             [](const Path& path) { return python_texts(tc::TextLines(path).trimmed_lines()); });
  nb::enum_<Role>(module, "Role")
      .value("any", Role::any)
      .value("articles", Role::articles)
      .value("comments", Role::comments)
      .value("queries", Role::queries)
      .value("ranked", Role::ranked);
  nb::class_<Records>(module, "Records")
      .def(nb::init<>())
      .def("read_paths", read_paths)
      .def("read_lines", read_lines)
      .def("extend", extend)
      .def("unembedded_texts", unembedded_texts)
      .def("set_vectors", set_vectors)
      .def("articles_as_json", articles_as_json)
      .def("comments_as_json", comments_as_json);
}

}  // namespace bindings
