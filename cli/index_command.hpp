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
#include "topiccomment/commenter/reindex.hpp"
#include "topiccomment/commenter/shard_writer.hpp"
#include "topiccomment/io/output_file.hpp"

namespace cli {

namespace tc = topiccomment;

/// With --skip-bad, one bad comment does not cost a record its others.
template <std::invocable<tc::Comment&> Add>
void add_each(std::vector<tc::Comment>& comments, const Add& add) {
  std::exception_ptr first_error;
  for (tc::Comment& comment : comments) {
    try {
      add(comment);
    } catch (const tc::InputError&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

template <class W>
concept CommentWriter = requires(W writer) {
  writer.add(tc::Comment{});
  writer.remove("");
  { writer.finish(tc::ReplaceOptions{}) } -> std::same_as<tc::IndexSummary>;
};

/// Every rank checks every comment, so that all count the same ones as bad, and rank 0 can tell.
template <CommentWriter Writer>
tc::IndexSummary write_comments(Writer writer, const std::filesystem::path& folder,
                                const Arguments& arguments, Terminal& terminal) {
  BareArticles bare;
  RepeatedIds repeated(arguments.team);
  std::size_t comments = 0;
  const auto take = [&](tc::Record record, bool is_mine) {
    bare.notice(record);
    const bool will_fail = repeated.any() && !arguments.skip_bad;
    add_each(record.comments, [&](tc::Comment& comment) {
      const bool is_repeat = repeated.is_repeat(comments++);
      if (!arguments.team.alone()) tc::require_storable(comment);
      require<tc::InputError>(!is_repeat, "the comment id '", comment.id, "' is used twice");
      if (is_mine && !will_fail) writer.add(std::move(comment));
    });
  };
  bool withdraws = false;
  Arguments call = arguments;
  call.reading.on_withheld = [&](const tc::Comment& comment) {
    writer.remove(comment.id.empty() ? tc::checksum_id(comment) : comment.id);
    withdraws = arguments.command == Command::add;
  };
  const InputCounts input = read_share(call, terminal, "indexing", take, repeated.first_pass());
  bare.warn(terminal);
  // The writer itself guards an older index, and can tell its size.
  const bool is_guarded =
      arguments.command == Command::index && !arguments.force && tc::holds_index(folder);
  require<tc::InputError>(comments > 0 || !bare.any() || is_guarded || withdraws,
                          "the input holds no comment, so ", folder.string(), " is left as it was");
  return writer.finish({.force = arguments.force, .records = input.records, .skipped = input.bad});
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
  const tc::IndexSummary summary =
      arguments.team.alone()
          ? write_comments(tc::IndexWriter<D>(model, folder, mode), folder, arguments, terminal)
          : write_comments(tc::ShardWriter<D>(model, folder, arguments.team), folder, arguments,
                           terminal);
  terminal.note(adds ? join("added ", summary.comments - summary.replaced,
                            " comments and replaced ", summary.replaced)
                     : join("wrote ", folder.string(), ": ", summary.comments, " comments"));
  if (summary.removed > 0)
    terminal.warning(
        join("removed ", summary.removed, " comments that the input marks as not shown"));
  if (summary.comments + summary.removed == 0) terminal.warning("the input is empty");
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
