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
#include "train_command.hpp"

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
        return train(device_, arguments_, terminal_);
      case Command::index:
      case Command::add:
        return index();
      case Command::comment:
        return comment();
      case Command::rank:
        return rank();
      case Command::reply:
        return reply();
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
      default:
        return;
    }
  }

 private:
  using Texts = std::vector<std::string>;
  static std::vector<std::string_view> views(const Texts& texts) {
    return {texts.begin(), texts.end()};
  }

  tc::Model<D> load_model() const { return tc::load_model(device_, arguments_.model); }

  tc::ReplyModel<D> load_writer() const { return tc::load_reply_model(device_, arguments_.model); }
  static bool is_writer(const std::string& path) { return writes_replies(tc::model_kind(path)); }

  /// Calls `answer` with the records that have come so far, and their articles, so that a program
  /// at the other end of a pipe never waits for a batch to fill.
  void in_batches(const std::function<void(std::span<const tc::Record>,
                                           std::span<const tc::Article>)>& answer) {
    std::vector<tc::Record> records;
    const auto flush = [&] {
      if (records.empty()) return;
      const std::vector<tc::Record> batch = std::exchange(records, {});
      std::vector<tc::Article> articles;
      for (const tc::Record& record : batch) articles.push_back(record.as_article());
      answer(batch, articles);
    };
    const auto take = [&](tc::Record record) {
      records.push_back(std::move(record));
      if (records.size() == arguments_.batch) flush();
    };
    try {
      read_records(arguments_, terminal_, "", take, flush);
    } catch (const tc::InputError&) {
      flush();  // those before the bad one
      throw;
    }
    flush();
  }

  void count_if_bare(const tc::Record& record) {
    if (record.comments.empty() && bare_articles_++ == 0) first_bare_article_ = record.id;
  }
  void warn_of_bare_articles() {
    if (bare_articles_ == 0) return;
    terminal_.warning(tc::detail::join(
        bare_articles_,
        R"( records have a "title" or "body", and so are articles, but no "comments"; the first has the id )",
        first_bare_article_, ". If they are comments, pass --field title= or --field text=body"));
  }

  /// Readies the output for the scorer and the explanations that the call asks for.
  tc::Scorer prepare_scoring(const tc::Model<D>& model) {
    std::vector<Texts> topics;
    for (std::size_t t = 0; t < model.topics(); ++t) topics.push_back(model.topic_words(t, 3));
    if (arguments_.why) output_.explain_with(std::move(topics));
    return model.choose(arguments_.scorer);
  }

  /// With --skip-bad, one bad comment does not cost a record its others.
  static void add_each(tc::IndexWriter<D>& writer, std::vector<tc::Comment>& comments) {
    std::exception_ptr first_error;
    for (tc::Comment& comment : comments) {
      try {
        writer.add(std::move(comment));
      } catch (const tc::InputError&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    if (first_error) std::rethrow_exception(first_error);
  }

  void index() {
    const bool adds = arguments_.command == Command::add;
    const std::filesystem::path folder = adds ? arguments_.index : arguments_.output;
    const auto model = load_model();
    tc::IndexWriter<D> writer(model, folder, adds ? tc::IndexMode::add : tc::IndexMode::create);
    std::size_t comments = 0;
    read_records(arguments_, terminal_, "indexing", [&](tc::Record record) {
      count_if_bare(record);
      comments += record.comments.size();
      add_each(writer, record.comments);
    });
    warn_of_bare_articles();
    // An export that failed must not wipe out a good index.
    const bool replaces = !adds && std::filesystem::exists(folder / tc::detail::manifest_name);
    tc::detail::require<tc::InputError>(comments > 0 || (bare_articles_ == 0 && !replaces),
                                        "the input holds no comment, so ", folder.string(),
                                        " is left as it was");
    const tc::IndexSummary summary = writer.finish();
    terminal_.note(
        adds ? tc::detail::join("added ", summary.comments - summary.replaced,
                                " comments and replaced ", summary.replaced)
             : tc::detail::join("wrote ", folder.string(), ": ", summary.comments, " comments"));
    if (summary.comments == 0) terminal_.warning("the input is empty");
    if (summary.blanks > 0)
      terminal_.warning(tc::detail::join(summary.blanks,
                                         " comments have no usable word, and are never suggested"));
  }

  void comment() {
    const auto commenter = tc::BasicCommenter<D>::open(load_model(), arguments_.index);
    tc::SuggestOptions options = arguments_.suggest;
    options.count = arguments_.k;
    options.scorer = prepare_scoring(commenter.model());
    options.explain = arguments_.why;
    tc::Filter& filter = options.filter;
    if (!arguments_.block_list.empty()) {
      for (const std::string& line : read_lines(arguments_.block_list)) {
        std::istringstream entries(line);
        for (std::string entry; std::getline(entries >> std::ws, entry, ',');)
          filter.blocked.push_back(entry);
      }
    }
    tc::detail::check(options);
    std::size_t unnamed = 0;
    std::size_t unanswered = 0;
    in_batches([&](auto records, auto articles) {
      const auto found = commenter.suggest_each(articles, options);
      for (std::size_t i = 0; i < records.size(); ++i) {
        output_.suggestions(records[i], found[i]);
        if (filter.exclude_own && articles[i].id.empty() && unnamed++ == 0)
          terminal_.warning("--exclude-own does nothing for an article with no id");
        if ((!filter.tags.empty() || filter.since || filter.before) && found[i].hits.empty() &&
            !found[i].no_known_words && unanswered++ == 0)
          terminal_.warning(
              R"(no comment passes for an article; --tag needs comments with "tags", and --since and --before with a "date")");
      }
    });
  }

  void reply() {
    tc::detail::check(arguments_.reply);
    const auto model = load_writer();
    tc::detail::require(!arguments_.show_gates || model.kind() == tc::ModelKind::ltcm,
                        "--show-gates: only ltcm has a gate");
    std::size_t short_lists = 0;
    in_batches([&](auto records, auto prompts) {
      const auto written = model.reply_each(prompts, arguments_.reply);
      for (std::size_t i = 0; i < records.size(); ++i) {
        output_.replies(records[i], written[i], arguments_.show_gates);
        short_lists +=
            !written[i].no_known_words && written[i].replies.size() < arguments_.reply.count;
      }
    });
    if (short_lists > 0) {
      terminal_.warning(tc::detail::join(short_lists, " prompts got fewer than ",
                                         arguments_.reply.count,
                                         " different replies; --decoding sample gives more"));
    }
  }

  void rank() {
    if (is_writer(arguments_.model)) {
      tc::detail::require(!arguments_.scorer && !arguments_.why,
                          "a model that replies ranks by likelihood, with no --scorer or --why");
      const auto model = load_writer();
      return rank_each([&](const tc::Record& record) {
        return tc::rank(model, *record.article, record.comments);
      });
    }
    const auto model = load_model();
    const tc::RankOptions options{prepare_scoring(model), arguments_.why};
    rank_each([&](const tc::Record& record) {
      return tc::rank(model, *record.article, record.comments, options);
    });
  }

  void rank_each(const std::function<tc::Suggestions(const tc::Record&)>& ranked) {
    read_records(arguments_, terminal_, "", [&](const tc::Record& record) {
      tc::detail::require<tc::InputError>(
          record.article.has_value(),
          R"(rank needs articles with their comments: {"title", "body", "comments": [...]})");
      count_if_bare(record);
      output_.suggestions(record, ranked(record));
    });
    warn_of_bare_articles();
  }

  void topics() {
    if (is_writer(arguments_.model)) {
      const auto topics = load_writer().topic_words(arguments_.words);
      tc::detail::require(!topics.empty(),
                          "of the models that reply, only ltcm has topics to list");
      for (std::size_t t = 0; t < topics.size(); ++t) output_.topic(t, topics[t]);
      return;
    }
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
    std::vector<tc::ReplyModel<D>> writers;
    Texts names = arguments_.models;
    std::stable_partition(names.begin(), names.end(),
                          std::not_fn(is_writer));  // as the rows number them
    for (const std::string& path : names) {
      if (is_writer(path)) {
        writers.push_back(tc::load_reply_model(device_, path));
      } else {
        models.push_back(tc::load_model(device_, path));
      }
    }
    const tc::Corpus test = read_corpus(arguments_, terminal_);
    Arguments training_call = arguments_;
    training_call.files = arguments_.training_files;
    const tc::Corpus training =
        training_call.files.empty() ? tc::Corpus{} : read_corpus(training_call, terminal_);
    if (!training_call.files.empty() && training.comments.empty())
      terminal_.warning("--train holds no comments, so it is of no use");
    const auto rows = tc::detail::Evaluation<D>(models, writers, test, training,
                                                arguments_.evaluate, terminal_.callbacks())
                          .run();
    terminal_.erase_bar();
    output_.evaluation(rows, names);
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
