#pragma once

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "input.hpp"
#include "output.hpp"
#include "terminal.hpp"
#include "topiccomment/eval/evaluate.hpp"
#include "topiccomment/eval/self_test.hpp"
#include "topiccomment/topiccomment.hpp"

namespace cli {

namespace tc = topiccomment;

/// Each command, as a few calls to the library.
template <tc::FloatDevice D>
class Commands {
 public:
  Commands(D device, const Arguments& arguments)
      : device_(std::move(device)),
        arguments_(arguments),
        terminal_(arguments.quiet),
        output_(arguments.format) {}

  void run() {
    require_separate_output(arguments_);
    switch (arguments_.command) {
      case Command::train:
        return train();
      case Command::index:
        return index();
      case Command::comment:
        return comment();
      case Command::rank:
        return rank();
      case Command::topics:
        return topics();
      case Command::embed:
        return embed();
      case Command::search:
        return search();
      case Command::evaluate:
        return evaluate();
      case Command::selftest:
        return selftest();
    }
  }

 private:
  using Texts = std::vector<std::string>;
  static std::vector<std::string_view> views(const Texts& texts) {
    return {texts.begin(), texts.end()};
  }

  tc::Model<D> load_model() const { return tc::load_model(device_, arguments_.model); }

  void count_if_bare(const tc::Record& record) {
    if (record.comments.empty() && bare_articles_++ == 0) first_bare_article_ = record.id;
  }
  void warn_of_bare_articles() {
    if (bare_articles_ == 0) return;
    terminal_.warning(tc::detail::join(
        bare_articles_,
        R"( records have a "title" or "body", and so are articles, but no "comments"; the first has the id )",
        first_bare_article_));
  }

  void train() {
    tc::TrainOptions options = arguments_.train;
    if (const std::string& list = arguments_.stop_words; !list.empty()) {
      options.stop_words = list == "none" ? Texts{} : read_lines(list);
    }
    tc::detail::check(options);
    require_replaceable(arguments_.output, tc::detail::model_format.name);
    const tc::Corpus corpus = read_corpus(arguments_, terminal_);
    terminal_.note(tc::detail::join("read ", corpus.articles.size(), " articles and ",
                                    corpus.comments.size(), " comments or lines"));

    const auto model =
        tc::train_model(device_, corpus.articles, corpus.comments, options, terminal_.callbacks());
    tc::save_model(model, arguments_.output);
    if (model.topics() == 0) return terminal_.note("wrote " + arguments_.output);
    terminal_.note(
        tc::detail::join("wrote ", arguments_.output, ": ", model.topics(), " topics over ",
                         model.vocabulary().size(), " words; hybrid scorer with topic weight ",
                         model.mix().topic_weight, " and hub penalty ", model.mix().hub_penalty));
  }

  /// Readies the output for the scorer and the explanations that the call asks for.
  tc::Scorer prepare_scoring(const tc::Model<D>& model) {
    std::vector<Texts> topics;
    for (std::size_t t = 0; t < model.topics(); ++t) topics.push_back(model.topic_words(t, 3));
    if (arguments_.why) output_.explain_with(std::move(topics));
    return model.choose(arguments_.scorer);
  }

  void index() {
    const auto model = load_model();
    tc::IndexWriter<D> writer(model, arguments_.output);
    std::size_t comments = 0;
    read_records(arguments_, terminal_, "indexing", [&](tc::Record record) {
      count_if_bare(record);
      comments += record.comments.size();
      for (tc::Comment& comment : record.comments) writer.add(std::move(comment));
    });
    warn_of_bare_articles();
    // An export that failed must not wipe out a good index.
    const bool replaces = std::filesystem::exists(std::filesystem::path(arguments_.output) /
                                                  tc::detail::manifest_name);
    tc::detail::require<tc::InputError>(comments > 0 || (bare_articles_ == 0 && !replaces),
                                        "the input holds no comment, so ", arguments_.output,
                                        " is left as it was");
    const tc::IndexSummary summary = writer.finish();
    terminal_.note(
        tc::detail::join("wrote ", arguments_.output, ": ", summary.comments, " comments"));
    if (summary.comments == 0) terminal_.warning("the input is empty, and so is the index");
    if (summary.repeats + summary.blanks > 0) {
      terminal_.warning(tc::detail::join("never suggested: ", summary.repeats,
                                         " comments that repeat an earlier one, and ",
                                         summary.blanks, " with no usable word"));
    }
  }

  void comment() {
    const auto commenter = tc::BasicCommenter<D>::open(load_model(), arguments_.index);
    const tc::SuggestOptions options{arguments_.k, prepare_scoring(commenter.model()),
                                     arguments_.why};
    std::vector<tc::Record> records;
    const auto answer = [&] {
      std::vector<tc::Article> articles;
      for (const tc::Record& record : records) articles.push_back(record.as_article());
      const auto found = commenter.suggest_each(articles, options);
      for (std::size_t i = 0; i < records.size(); ++i) output_.suggestions(records[i], found[i]);
      records.clear();
    };
    read_records(arguments_, terminal_, "", [&](tc::Record record) {
      records.push_back(std::move(record));
      if (records.size() == arguments_.batch) answer();
    });
    answer();
  }

  void rank() {
    const auto model = load_model();
    const tc::RankOptions options{prepare_scoring(model), arguments_.why};
    read_records(arguments_, terminal_, "", [&](const tc::Record& record) {
      tc::detail::require<tc::InputError>(
          record.article.has_value(),
          R"(rank needs articles with their comments: {"title", "body", "comments": [...]})");
      count_if_bare(record);
      output_.suggestions(record, tc::rank(model, record.as_article(), record.comments, options));
    });
    warn_of_bare_articles();
  }

  void topics() {
    const auto model = load_model();
    model.choose(tc::Scorer::topic);  // refuses a model that has none
    for (std::size_t t = 0; t < model.topics(); ++t)
      output_.topic(t, model.topic_words(t, arguments_.words));
  }

  void embed() {
    const auto model = load_model();
    require_replaceable(arguments_.output, tc::detail::npy_magic);
    Texts texts;
    const std::size_t blank_lines =
        read_records(arguments_, terminal_, "reading", [&](tc::Record record) {
          if (!arguments_.embed_comments) return texts.push_back(record.as_article().text());
          for (tc::Comment& comment : record.comments) texts.push_back(std::move(comment.text));
        });
    if (blank_lines > 0)
      terminal_.warning(tc::detail::join(blank_lines, " blank lines get no row"));
    if (texts.empty()) terminal_.warning("the input holds nothing to embed");
    const tc::Matrix<float> vectors = model.embed(views(texts), terminal_.callbacks());
    tc::save_npy(vectors.view(), arguments_.output);
    std::size_t blanks = 0;
    for (std::size_t r = 0; r < vectors.rows(); ++r)
      blanks += tc::is_blank(vectors.view().slice(r, 1).elements());
    terminal_.note(tc::detail::join("wrote ", arguments_.output, ": ", vectors.view().shape()));
    if (blanks > 0)
      terminal_.warning(
          tc::detail::join(blanks, " rows are zeros: the model knows none of their words"));
  }

  void search() {
    const tc::NpyFile pool_file(arguments_.pool);
    const tc::NpyFile query_file(arguments_.queries);
    const tc::MatrixView<const float> pool = pool_file.view();
    const tc::MatrixView<const float> queries = query_file.view();
    tc::detail::require<tc::InputError>(queries.cols == pool.cols, arguments_.queries, " has ",
                                        queries.cols, " dimensions, but ", arguments_.pool, " has ",
                                        pool.cols);
    for (std::size_t q = 0; q < queries.rows; ++q) {
      tc::detail::require<tc::InputError>(tc::detail::all_finite(queries.slice(q, 1).elements()),
                                          arguments_.queries, ": row ", q,
                                          " holds a NaN or an infinite value");
    }
    try {
      const tc::VectorIndex<D> index(device_, pool);
      for (std::size_t first = 0; first < queries.rows;) {
        const std::size_t count = std::min(arguments_.batch, queries.rows - first);
        for (const auto& hits : index.search(queries.slice(first, count), {.k = arguments_.k}))
          output_.hits(first++, hits);
      }
    } catch (const tc::InputError& error) {
      throw tc::InputError(arguments_.pool + ": " + error.what());
    }
  }

  void evaluate() {
    std::vector<tc::Model<D>> models;
    for (const std::string& path : arguments_.models)
      models.push_back(tc::load_model(device_, path));
    const tc::Corpus test = read_corpus(arguments_, terminal_);
    Arguments training_call = arguments_;
    training_call.files = arguments_.training_files;
    const tc::Corpus training =
        training_call.files.empty() ? tc::Corpus{} : read_corpus(training_call, terminal_);
    if (!training_call.files.empty() && training.comments.empty())
      terminal_.warning("--train holds no comments, so it is of no use");
    const auto rows =
        tc::evaluate(models, test, training, arguments_.evaluate, terminal_.callbacks());
    terminal_.erase_bar();
    output_.evaluation(rows, arguments_.models);
  }

  void selftest() {
    std::size_t checks = 0;
    std::size_t passed = 0;
    tc::detail::self_test(device_, [&](const tc::detail::CheckResult& result) {
      ++checks;
      passed += result.passed();
      std::cout << (result.passed() ? "ok      " : "FAILED  ") << result.name << ": error "
                << result.error << ", allowed " << result.tolerance << std::endl;
    });
    std::cout << passed << " of " << checks << " checks passed\n";
    tc::detail::require<tc::DeviceError>(passed == checks,
                                         "this device's results differ from the reference");
  }

  D device_;
  const Arguments& arguments_;
  Terminal terminal_;
  Output output_;
  std::size_t bare_articles_ = 0;
  std::string first_bare_article_;
};

}  // namespace cli
