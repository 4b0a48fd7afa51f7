#pragma once

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "comment_command.hpp"
#include "evaluate_command.hpp"
#include "index_command.hpp"
#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "report_command.hpp"
#include "search_command.hpp"
#include "terminal.hpp"
#include "topiccomment/all.hpp"
#include "topiccomment/eval/selftest/self_test.hpp"
#include "topiccomment/io/output_file.hpp"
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
        return index(device_, arguments_, terminal_);
      case Command::reindex:
        return reindex(device_, arguments_, terminal_);
      case Command::comment:
        return comment(device_, arguments_, terminal_);
      case Command::rank:
        return rank();
      case Command::reply:
        return reply();
      case Command::topics:
        return topics();
      case Command::embed:
        return embed();
      case Command::search:
        return search(device_, arguments_, terminal_);
      case Command::evaluate:
        return evaluate(device_, arguments_, terminal_);
      case Command::report:
        return write_report(device_, arguments_, terminal_);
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

  static void require_flags_apply(const tc::ReplyModel<D>& model, const Arguments& call) {
    const bool gated = model.kind() == tc::ModelKind::ltcm;
    require(gated || !call.show_gates, "--show-gates: only ltcm has a gate");
    require(gated || !call.given.contains("gate"), "--gate: only ltcm has a gate");
    require(model.decoding(call.reply) == tc::Decoding::beam || !call.given.contains("beam-width"),
            "--beam-width applies only to beam search (--decoding beam)");
  }

  void reply() {
    tc::check(arguments_.reply);
    const auto model = load_writer();
    const auto check = [&](const Arguments& call) { require_flags_apply(model, call); };
    std::size_t short_lists = 0;
    answer_requests(arguments_, terminal_, check, [&](auto records, const Arguments& call) {
      const auto written = model.reply_each(articles_of(records), call.reply);
      for (std::size_t i = 0; i < records.size(); ++i) {
        output_.replies(records[i], written[i], call.show_gates);
        short_lists += !written[i].no_known_words && written[i].replies.size() < call.reply.count;
      }
    });
    if (short_lists > 0) {
      terminal_.warning(join(short_lists, " prompts got fewer different replies than were asked ",
                             "for; --decoding sample gives more"));
    }
  }

  void rank() {
    if (is_writer(arguments_.model)) {
      const auto model = load_writer();
      const auto check = [&](const Arguments& call) { tc::check(call.rank, model.kind()); };
      return rank_each(check, [&](const tc::Record& record, const Arguments& call) {
        output_.suggestions(record, tc::rank(model, *record.article, record.comments, call.rank));
      });
    }
    const auto model = load_model();
    const auto check = [&](const Arguments& call) {
      tc::check(call.rank, model.kind());
      model.choose(call.rank.scorer);
    };
    ScoredOutput scored(model, arguments_.format);
    rank_each(check, [&](const tc::Record& record, const Arguments& call) {
      scored.get(call.rank.explain)
          .suggestions(record, tc::rank(model, *record.article, record.comments, call.rank));
    });
  }

  void rank_each(const std::function<void(const Arguments&)>& check,
                 const std::function<void(const tc::Record&, const Arguments&)>& answer) {
    tc::BareArticles bare;
    answer_requests(arguments_, terminal_, check, [&](auto records, const Arguments& call) {
      for (const tc::Record& record : records) {
        require<tc::InputError>(
            record.article.has_value(),
            R"(rank needs articles with their comments: {"title", "body", "comments": [...]})");
        bare.notice(record);
        answer(record, call);
      }
    });
    bare.warn(terminal_.callbacks().on_warning);
  }

  void topics() {
    if (is_writer(arguments_.model)) {
      const auto model = load_writer();
      require(model.topics() > 0, "of the models that reply, only ltcm has topics to list");
      for (std::size_t t = 0; t < model.topics(); ++t)
        output_.topic(t, model.topic_words(t, arguments_.words));
      return;
    }
    const auto model = load_model();
    model.choose(tc::Scorer::topic);  // refuses a model that has none
    for (std::size_t t = 0; t < model.topics(); ++t)
      output_.topic(t, model.topic_words(t, arguments_.words));
  }

  void embed() {
    const auto model = load_model();
    tc::require_replaceable(arguments_.output, tc::npy_signature);
    Texts texts;
    const std::size_t blank_lines =
        read_records(arguments_, terminal_, "reading", [&](tc::Record record) {
          if (!arguments_.embed_comments) return texts.push_back(record.as_article().text());
          for (tc::Comment& comment : record.comments) texts.push_back(std::move(comment.text));
        }).blank_lines;
    if (blank_lines > 0) terminal_.warning(join(blank_lines, " blank lines get no row"));
    if (texts.empty()) terminal_.warning("the input holds nothing to embed");
    const tc::Matrix<float> vectors = model.embed(views(texts), terminal_.callbacks());
    tc::save_npy(vectors.view(), arguments_.output);
    std::size_t blanks = 0;
    for (std::size_t r = 0; r < vectors.rows(); ++r)
      blanks += tc::is_blank(vectors.view().slice(r, 1).elements());
    terminal_.note(join("wrote ", arguments_.output, ": ", vectors.view().shape()));
    if (blanks > 0)
      terminal_.warning(join(blanks, " rows are zeros: the model knows none of their words"));
  }

  void selftest() {
    std::size_t checks = 0;
    std::size_t passed = 0;
    tc::self_test(device_, [&](const tc::CheckResult& result) {
      ++checks;
      passed += result.passed();
      std::cout << (result.passed() ? "ok      " : "FAILED  ") << result.name << ": error "
                << result.error << ", allowed " << result.tolerance << std::endl;
    });
    std::cout << passed << " of " << checks << " checks passed\n";
    require<tc::DeviceError>(passed == checks, "this device's results differ from the reference");
  }

  D device_;
  const Arguments& arguments_;
  Terminal terminal_;
  Output output_;
};

}  // namespace cli
