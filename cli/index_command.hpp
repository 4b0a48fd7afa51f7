#pragma once

// The commands `index`, `add` and `reindex`.

#include <concepts>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <utility>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "repeated_ids.hpp"
#include "topiccomment/commenter/index_writer.hpp"
#include "topiccomment/commenter/read_update.hpp"
#include "topiccomment/commenter/reindex.hpp"
#include "topiccomment/commenter/shard_writer.hpp"
#include "topiccomment/commenter/vector_check.hpp"
#include "topiccomment/io/output_file.hpp"

namespace cli {

namespace tc = topiccomment;

/// Runs every step, and then throws the first InputError among them. So with --skip-bad, neither a
/// bad article nor a bad comment costs a record its other comments.
class EveryStep {
 public:
  template <std::invocable Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const tc::InputError&) {
      if (!first_error_) first_error_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (first_error_) std::rethrow_exception(first_error_);
  }

 private:
  std::exception_ptr first_error_;
};

template <class W>
concept CommentWriter = requires(W writer) {
  writer.add(tc::Comment{});
  writer.add_article(tc::Article{});
  writer.remove("");
  writer.withdraw_article("");
  { writer.finish(tc::ReplaceOptions{}) } -> std::same_as<tc::IndexSummary>;
};

/// Every rank checks every record, so that all count the same ones as bad, and rank 0 can tell.
template <CommentWriter Writer>
tc::IndexSummary write_records(Writer writer, tc::VectorCheck vectors,
                               const std::filesystem::path& folder, const Arguments& arguments,
                               Terminal& terminal) {
  const bool adds = arguments.command == Command::add;
  const bool on_ranks = !arguments.team.alone();
  tc::BareArticles bare(adds);
  RepeatedIds repeated(arguments.team);
  std::size_t comments = 0;
  const auto take = [&](tc::Record record, bool is_mine) {
    bare.notice(record);
    const bool will_fail = repeated.any() && !arguments.skip_bad;
    const bool is_stored = is_mine && !will_fail;
    EveryStep steps;
    steps.attempt([&] {
      if (!record.article) return;
      if (adds) tc::require_no_doubt(record);
      if (on_ranks) vectors.require_fits(*record.article);
      if (is_stored) writer.add_article(std::move(*record.article));
    });
    for (tc::Comment& comment : record.comments) {
      steps.attempt([&] {
        const bool is_repeat = repeated.is_repeat(comments++);
        if (on_ranks) tc::require_storable(comment);
        if (on_ranks) vectors.require_fits(comment);
        require<tc::InputError>(!is_repeat, "the comment id '", comment.id, "' is used twice");
        if (is_stored) writer.add(std::move(comment));
      });
    }
    steps.rethrow();
  };
  bool withdraws = false;
  Arguments call = arguments;
  call.reading = tc::for_index(
      arguments.reading,
      [&](const tc::Comment& comment) {
        writer.remove(comment.id);
        withdraws = adds;
      },
      [&](const std::string& id) {
        writer.withdraw_article(id);
        withdraws = adds;
      });
  const InputCounts input = read_share(call, terminal, "indexing", take, repeated.first_pass());
  bare.warn(terminal.callbacks().on_warning);
  // The writer itself guards an older index, and can tell its size.
  const bool is_guarded = !adds && !arguments.replace.force && tc::holds_index(folder);
  const bool has_use = comments > 0 || withdraws || (adds && bare.any_believed());
  require<tc::InputError>(has_use || !bare.any() || is_guarded, "the input holds no comment, so ",
                          folder.string(), " is left as it was");
  return writer.finish(
      {.force = arguments.replace.force, .records = input.records, .skipped = input.bad});
}

inline void warn_of_blanks(const tc::IndexSummary& summary, Terminal& terminal) {
  if (summary.blanks == 0) return;
  terminal.warning(join(summary.blanks, " comments have no usable word, and are never suggested"));
}

template <tc::FloatDevice D>
void index(const D& device, const Arguments& arguments, Terminal& terminal) {
  const bool adds = arguments.command == Command::add;
  const tc::IndexMode mode = adds ? tc::IndexMode::add : tc::IndexMode::create;
  const std::filesystem::path folder = adds ? arguments.index : arguments.output;
  const auto model = tc::load_model(device, arguments.model);
  const auto write_with = [&](CommentWriter auto writer) {
    return write_records(std::move(writer), tc::VectorCheck(model), folder, arguments, terminal);
  };
  const tc::IndexSummary summary =
      arguments.team.alone() ? write_with(tc::IndexWriter<D>(model, folder, mode))
                             : write_with(tc::ShardWriter<D>(model, folder, arguments.team));
  terminal.note(adds
                    ? join("added ", summary.comments - summary.replaced, " comments and replaced ",
                           summary.replaced, and_articles(summary.articles, ", and stored "))
                    : join("wrote ", folder.string(), ": ", summary.comments, " comments",
                           and_articles(summary.articles)));
  if (summary.ambiguous_articles > 0) {
    terminal.warning(join(summary.ambiguous_articles,
                          " article ids come with two different texts; neither is stored"));
  }
  if (summary.removed > 0)
    terminal.warning(
        join("removed ", summary.removed, " comments that the input marks as not shown"));
  if (summary.withdrawn_articles > 0)
    terminal.warning(join("removed ", summary.withdrawn_articles,
                          " articles that the input marks as not shown"));
  if (summary.comments + summary.articles + summary.removed + summary.withdrawn_articles == 0)
    terminal.warning("the input is empty");
  if (summary.repeats > 0) {
    terminal.note(join(summary.repeats, " more have no id and are copies of those"));
  }
  warn_of_blanks(summary, terminal);
}

template <tc::FloatDevice D>
void reindex(const D& device, const Arguments& arguments, Terminal& terminal) {
  const auto model = tc::load_model(device, arguments.model);
  const tc::IndexSummary summary = tc::reindex(model, arguments.index, terminal.callbacks());
  terminal.note(
      join("moved ", summary.comments, " comments of ", arguments.index, " to ", arguments.model));
  warn_of_blanks(summary, terminal);
}

}  // namespace cli
