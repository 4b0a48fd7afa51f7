#include "arguments.hpp"

#include <sched.h>

#include <algorithm>
#include <iostream>
#include <thread>

#include "flags.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

constexpr int wrong_call = 2;
constexpr std::size_t k_by_article = 3;

std::size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;  // a container may be given fewer cores than the machine has
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void declare_reply_training(Flags& flags, tc::ReplyTrainOptions& options) {
  flags.group("For s2s, lv-s2s, ltcm and nvtm+s2s");
  flags.count("--layers", options.layers, "LSTM layers on each side");
  flags.count("--latent", options.latent, "Size of the Gaussian vector");
  flags.choice("--prior", options.prior, "Whether that vector's prior reads the prompt",
               tc::prior_names);
  flags.flag("--kl-annealing", options.kl_annealing,
             "Raise the KL's weight through the first epoch");
  flags.option("--kl-floor", options.kl_floor, "Nats of KL that cost nothing");
  flags.option("--topic-scale", options.topic_scale, "Multiplies ltcm's topic logits");
  flags.count("--stop-count", options.stop_count, "How many of the commonest words have no topic");
  flags.option("--l2-weight", options.l2_weight, "Keeps ltcm's topics small");
  flags.option("--angular-weight", options.angular_weight, "Keeps ltcm's topics apart");
  flags.option("--bag-weight", options.bag_weight,
               "Makes ltcm's topics explain each pair's words by themselves");
  flags.option("--blind-share", options.blind_share,
               "Share of steps in which the decoder gets the prior's mean");
  flags.option("--clip-norm", options.clip_norm, "Longest gradient; 0 for no clipping")
      ->capture_default_str();
  flags.option("--validation-share", options.validation_share, "Share of the prompts to hold out")
      ->capture_default_str();
  flags.count("--patience", options.patience, "Stop after this many epochs with no gain")
      ->capture_default_str();
  flags.count("--max-length", options.max_length, "Tokens a side")->capture_default_str();
  flags.option("--number-placeholder", options.number_placeholder,
               "Whether to read every number as <number>: true or false");
  flags.flag("--roman-only", options.roman_only, "Skip pairs with letters of another alphabet");
}

void declare_train(Flags flags, Arguments& arguments) {
  tc::TrainOptions& train = arguments.train;
  flags.files("Articles and comments");
  flags.output("The model file to write");
  flags.choice("--model", train.model, "What to train; the last four write replies",
               tc::model_names);
  flags.choice("--encoder", train.encoder, "What reads the text, for ir and the models that reply",
               tc::encoder_names);
  flags.choice("--preset", train.preset, "Supplies every setting not given", tc::preset_names);
  flags.count("--topics", train.topics, "Number of topics");
  flags.count("--hidden", train.hidden, "Width of the encoder's first layer, or of each LSTM");
  flags.count("--epochs", train.epochs, "Passes over the corpus");
  flags.count("--batch", train.batch_size, "Documents or pairs a step");
  flags.option("--learning-rate", train.learning_rate, "Adam's rate at the start");
  flags.option("--kl-weight", train.kl_weight, "Weight of the KL term once annealed");
  flags.option("--dropout", train.dropout, "Dropout on the decoder's input");
  flags.option("--alpha", train.alpha, "Dirichlet prior: one value, or one a topic with commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags.option("--hub-penalty", train.hub_penalty,
               "How far to push down comments that fit everything");
  flags.option("--topic-weight", train.topic_weight,
               "Weight of topics beside words in the hybrid scorer");
  flags.flag("--sampled-softmax", train.sampled_softmax,
             "For nvtm: quicker steps, in which only a batch's own words compete");
  flags.option("--lambda", train.lambda, "Weight of the pairs' loss in nvtm+ir and nvtm+s2s");
  flags.option("--pair-share", train.pair_share, "Use only this share of the pairs, from 0 to 1")
      ->capture_default_str();
  flags.choice("--tokenizer", train.tokenizer, "How to find words", tc::tokenizer_names);
  flags.option("--stemmer", train.stemmer, "A Snowball language, or none");
  flags.option("--stop-words", arguments.stop_words, "A UTF-8 file of words to drop, or none");
  flags.count("--max-terms", train.max_terms, "Size of the vocabulary");
  flags.count("--min-documents", train.min_documents, "Drop words in fewer documents than this");
  flags.option("--max-document-share", train.max_document_share,
               "Drop words in more than this share of documents");
  flags.count("--seed", train.seed, "The same seed gives the same model", 0)->capture_default_str();
  flags.choice("--format", arguments.format, "With jsonl, print each epoch's losses, for `report`",
               {"text", "jsonl"});
  flags.compute();
  flags.group("Stopping and going on");
  flags
      .option("--checkpoint-every", train.checkpoints.every_seconds,
              "Seconds between writes of OUTPUT.checkpoint; Ctrl-C also writes it")
      ->capture_default_str();
  flags.flag("--resume", arguments.resume,
             "Go on from that checkpoint, with the same files and flags");
  flags.option("--from", arguments.model, "A model to train further, on new text");
  declare_reply_training(flags, train.reply);
  flags.exclude("--from", {"--model", "--preset", "--tokenizer", "--prior", "--max-length"});
}

void declare_comment(Flags flags, Arguments& arguments) {
  tc::SuggestOptions& options = arguments.suggest;
  tc::Filter& filter = options.filter;
  flags.model();
  flags.index();
  flags.files("Articles");
  flags.k();
  flags.count(
      "--by-article", options.by_article,
      join("Answer with this many related articles, each with its best k comments; k is then ",
           k_by_article, " unless given"));
  flags.scorer();
  flags.suggesting();
  flags.why();
  flags.option("--recall", arguments.recall,
               "Search approximately, for this share of the best comments, such as 0.99");
  flags.format();
  flags.compute();
  flags.group("Only comments that");
  flags.option("--tag", filter.tags, "Have this tag, or any of several")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags.date("--since", filter.since, "Are dated at or after this");
  flags.date("--before", filter.before, "Are dated before this");
  flags.option("--block", filter.blocked, "Lack this word or phrase; may be repeated")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags.option("--block-list", arguments.block_list, "Lack those of this UTF-8 file, one a line");
  flags.option("--min-score", filter.min_score, "Score at least this");
  flags.flag("--exclude-own", filter.exclude_own,
             "Do not have the article's id as their article_id");
  flags.group("Variety");
  flags.option("--diversity", options.diversity,
               "From 0, best first, to 1, each unlike those before it");
  flags.count("--per-article", options.max_per_article,
              "At most this many from one source article");
}

void declare_index_commands(CLI::App& app, Arguments& arguments) {
  Flags index(app, arguments, Command::index, "index",
              "Index comments and their articles for `comment`");
  index.model();
  index.comment_files();
  index.output("The index folder to write");
  index.flag("--force", arguments.force,
             "Replace an index even with one under half its size, or from mostly bad records");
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

/// What follows from the command, whose flags are those of `given`.
void settle(Arguments& arguments, const CLI::App& given) {
  if (arguments.train.stemmer == "none") arguments.train.stemmer = "";
  if (arguments.suggest.by_article && given.count("-k") == 0) arguments.k = k_by_article;
  for (const std::string& field : unused_fields(arguments.command))
    arguments.reading.fields[field] = "";
}

void declare_reply(Flags flags, Arguments& arguments) {
  tc::ReplyOptions& options = arguments.reply;
  flags.model();
  flags.files("Prompts or articles");
  flags.count("-n", options.count, "Replies for each prompt")->capture_default_str();
  flags.choice("--decoding", options.decoding,
               "How to pick words; by default greedy, or beam for a model with no latent vector",
               tc::decoding_names);
  flags.choice("--gate", arguments.gate, "How ltcm decides to use its topics; by default sample",
               tc::gate_names);
  flags.option("--temperature", options.temperature, "For sampling: lower is safer")
      ->capture_default_str();
  flags.count("--top-k", options.top_k, "Sample among this many words; 0 for all", 0);
  flags.option("--top-p", options.top_p, "Sample among the words that hold this much probability");
  flags.count("--beam-width", arguments.beam_width, "Beginnings that a beam keeps")
      ->default_str(std::to_string(options.beam_width));
  flags.flag("--keep-duplicates", options.keep_duplicates,
             "Do not draw again when a reply repeats");
  flags.flag("--show-gates", arguments.show_gates, "Give the gate's value for each word");
  flags.count("--seed", options.seed, "The same seed gives the same replies", 0)
      ->capture_default_str();
  flags.format();
  flags.compute();
}

void declare_evaluate(Flags flags, Arguments& arguments) {
  tc::EvaluateOptions& options = arguments.evaluate;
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
  flags.choices("--protocol", options.protocols,
                "What to measure, with commas; by default all that the data allow",
                tc::protocol_names);
  flags.choices("--scorer", options.scorers,
                "Which scorers, with commas; by default all that each model offers",
                tc::scorer_names);
  flags.choice("--decoding", options.decoding, "How models that reply pick words",
               tc::decoding_names);
  flags.count("--seed", options.seed, "For random candidates, replies and the bootstrap", 0)
      ->capture_default_str();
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
  flags.count("-k", arguments.suggest.count, "Comments or replies for each")->capture_default_str();
  flags.count("--limit", arguments.limit, "Show only this many articles, and this many prompts")
      ->capture_default_str();
  flags.scorer();
  flags.suggesting();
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
  rank.scorer();
  rank.why();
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
  search.k();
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
  const std::size_t fair_share = std::thread::hardware_concurrency() / job.machine.size();
  arguments.threads =
      std::clamp<std::size_t>(std::min(usable_cores(), fair_share), 1, tc::max_threads);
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
  settle(arguments, *app.get_subcommands().front());
  arguments.team = job.world;
  arguments.rank_on_machine = job.machine.rank();
  return arguments;
}

}  // namespace cli
