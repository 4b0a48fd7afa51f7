#include "arguments.hpp"

#include <algorithm>
#include <iostream>

#include "flags.hpp"
#include "terminal.hpp"
#include "topiccomment/core/usable_cores.hpp"

namespace cli {
namespace {

constexpr int wrong_call = 2;

void declare_train(Flags flags, Arguments& arguments) {
  tc::TrainOptions& train = arguments.train;
  flags.files("Articles and comments");
  flags.output("The model file to write");
  flags.table(train, [](const tc::Setting& setting) {
    return setting.name.starts_with("TrainOptions") && setting.keyword() != "stop_words";
  });
  flags.option("--stop-words", arguments.stop_words, "A UTF-8 file of words to drop, or none");
  flags.choice("--format", arguments.format, "With jsonl, print each epoch's losses, for `report`",
               {"text", "jsonl"});
  flags.compute();
  flags.group("Stopping and going on");
  flags.table(train.checkpoints);
  flags.flag(
      "--resume", arguments.resume,
      "Go on from OUTPUT.checkpoint, which Ctrl-C also writes, with the same files and flags");
  flags.option("--from", arguments.model, "A model to train further, on new text");
  flags.group("For s2s, lv-s2s, ltcm and nvtm+s2s");
  flags.table(train.reply);
  flags.exclude("--from", {"--model", "--preset", "--tokenizer", "--prior", "--max-length"});
}

void declare_comment(Flags flags, Arguments& arguments) {
  flags.model();
  flags.index();
  flags.files("Articles");
  flags.table(arguments.suggest, [](const tc::Setting& setting) {
    return setting.name.starts_with("SuggestOptions");
  });
  flags.format();
  flags.compute();
  flags.group("Only comments that");
  flags.table(arguments.suggest.filter);
  flags.option("--block-list", arguments.block_list,
               "Lack the words or phrases of this UTF-8 file, one a line");
}

void declare_index_commands(CLI::App& app, Arguments& arguments) {
  Flags index(app, arguments, Command::index, "index",
              "Index comments and their articles for `comment`");
  index.model();
  index.comment_files();
  index.output("The index folder to write");
  index.table(arguments.replace);
  index.compute();

  Flags add(app, arguments, Command::add, "add",
            "Add comments and articles to an index, or replace them by id");
  add.model();
  add.index();
  add.comment_files();
  add.compute();

  Flags remove(app, arguments, Command::remove, "remove",
               "Erase comments from an index by id, article or author");
  remove.index();
  remove.option("ID", arguments.ids,
                "With none and no flag, ids are read from standard input, one a line");
  remove.option("--ids", arguments.id_list, "A UTF-8 file of ids, one a line");
  remove
      .option("--article", arguments.article_ids,
              "The id of an article to erase with its comments; may be repeated")
      ->allow_extra_args(false);
  remove
      .option("--author", arguments.authors, "An author whose comments to erase; may be repeated")
      ->allow_extra_args(false);
  remove.quiet();

  Flags compact(app, arguments, Command::compact, "compact",
                "Free the room of removed comments, and join small segments");
  compact.index();
  compact.quiet();

  Flags reindex(app, arguments, Command::reindex, "reindex", "Move an index to a new model");
  reindex.model();
  reindex.index();
  reindex.compute();

  Flags export_index(
      app, arguments, Command::export_index, "export",
      "Print an index's articles and comments as JSON Lines, which `index` reads back");
  export_index.index();
  export_index.quiet();

  Flags info(app, arguments, Command::info, "info",
             "Verify and describe a model, index or checkpoint");
  info.option("PATH", arguments.model, "A file or an index folder")->required();
  info.format();
}

/// An odd value in a field that a command has no use for must not stop it.
std::vector<std::string> unused_fields(Command command) {
  switch (command) {
    case Command::index:
    case Command::add:
      return {"linked"};
    case Command::rank:
      return {"date", "tags", "linked"};
    case Command::evaluate:
      return {"date", "tags", "author", "url"};
    case Command::train:
    case Command::comment:
    case Command::report:
      return {"date", "tags", "author", "url", "linked"};
    default:
      return {"date", "tags", "author", "url", "linked", "vector"};
  }
}

void declare_reply(Flags flags, Arguments& arguments) {
  flags.model();
  flags.files("Prompts or articles");
  flags.table(arguments.reply);
  flags.flag("--show-gates", arguments.show_gates, "Give the gate's value for each word");
  flags.format();
  flags.compute();
}

void declare_evaluate(Flags flags, Arguments& arguments) {
  flags.option("MODEL", arguments.models, "One or more model files")->required();
  flags
      .option("--test", arguments.files,
              "A FILE of held-out articles with their comments; may be repeated")
      ->required()
      ->allow_extra_args(false);
  flags
      .option(
          "--train", arguments.training_files,
          "A training FILE, for the candidates, generative and linked protocols; may be repeated")
      ->allow_extra_args(false);
  flags.reading();
  flags.table(arguments.evaluate);
  flags.format();
  flags.compute();
}

void declare_report(Flags flags, Arguments& arguments) {
  flags.option("MODEL", arguments.model, "A model file, for the map of its topics");
  flags.option("INDEX", arguments.index,
               "Its index, for typical comments; leave it out for a model that replies");
  flags.option("FILE", arguments.files,
               "Articles to suggest comments for, or prompts to reply to; - for standard input");
  flags.output("The HTML file to write");
  flags.option("--results", arguments.results,
               "Files of what train, evaluate, comment, rank or reply print with --format jsonl");
  flags.only(arguments.reported,
             {"count", "scorer", "keep_near_copies", "source_weight", "vector_weight"});
  flags.count("--limit", arguments.limit, "Show only this many articles, and this many prompts")
      ->capture_default_str();
  flags.reading();
  flags.compute();
}

void declare_commands(CLI::App& app, Arguments& arguments) {
  declare_train(
      {app, arguments, Command::train, "train", "Learn topics from articles and comments"},
      arguments);

  declare_index_commands(app, arguments);
  declare_comment(
      {app, arguments, Command::comment, "comment", "Suggest indexed comments for each article"},
      arguments);

  Flags rank(app, arguments, Command::rank, "rank", "Sort each article's own comments, best first");
  rank.model();
  rank.files("Articles with comments");
  rank.table(arguments.rank);
  rank.format();
  rank.compute();

  declare_reply({app, arguments, Command::reply, "reply",
                 "Write replies to each prompt, for a person to review"},
                arguments);

  Flags topics(app, arguments, Command::topics, "topics", "List each topic's words");
  topics.model();
  topics.count("--words", arguments.words, "Words a topic, up to 50")->capture_default_str();
  topics.format();

  Flags embed(app, arguments, Command::embed, "embed", "Write one topic vector for each record");
  embed.model();
  embed.files("Articles or comments");
  embed.output("The .npy file to write");
  embed.flag("--comments", arguments.embed_comments,
             "Embed the articles' comments, not the articles");
  embed.compute();

  Flags search(app, arguments, Command::search, "search",
               "Top-k inner product search over any vectors, exact by default");
  search.option("POOL", arguments.pool, "A .npy file, one vector a row")->required();
  search.option("QUERIES", arguments.queries, "A .npy file, one query a row")->required();
  search.count("-k", arguments.k, "Results for each query")
      ->check(CLI::Range(std::size_t{1}, tc::SuggestOptions::max_count))
      ->capture_default_str();
  search.count("--batch", arguments.batch, "Queries searched together")->capture_default_str();
  search.option("--recall", arguments.recall,
                "Search approximately, for this share of the exact hits, such as 0.95");
  search.format();
  search.compute();

  declare_evaluate({app, arguments, Command::evaluate, "evaluate",
                    "Measure models on held-out articles, beside chance"},
                   arguments);

  declare_report({app, arguments, Command::report, "report",
                  "Show topics, suggestions and results in one HTML file"},
                 arguments);

  Flags(app, arguments, Command::selftest, "selftest",
        "Compare each kernel of a device with the CPU in double")
      .compute();
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv, const Job& job) {
  Arguments arguments;
  arguments.compute.threads = tc::usable_cores(job.machine.size());
  CLI::App app("Learns topics from text and suggests comments and replies for a person to review.",
               "topiccomment");
  app.set_version_flag("--version", "topiccomment " TOPICCOMMENT_VERSION);
  app.require_subcommand(0, 1);
  declare_commands(app, arguments);
  try {
    parse_literally(app, argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "error: " << printable(error.what()) << "\nRun with --help for the usage.\n";
    return wrong_call;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return wrong_call;
  }
  for (const std::string& field : unused_fields(arguments.command))
    arguments.reading.fields[field] = "";
  arguments.team = job.world;
  arguments.rank_on_machine = job.machine.rank();
  return arguments;
}

}  // namespace cli
