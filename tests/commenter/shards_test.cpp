// Shards, with threads as ranks, beside one process that holds everything.

#include <numeric>
#include <random>

#include "support/formats.hpp"
#include "support/index_files.hpp"
#include "support/planted.hpp"
#include "support/test.hpp"
#include "support/thread_team.hpp"
#include "topiccomment/commenter/commenter.hpp"
#include "topiccomment/commenter/shard_writer.hpp"
#include "topiccomment/commenter/sharded_commenter.hpp"

namespace {

using ShardSizes = std::vector<std::size_t>;
using ShardAnswers = std::vector<std::vector<tc::Suggestions>>;

/// Short texts over few words, so that many tie and some repeat.
std::vector<tc::Comment> tying_comments(std::size_t count) {
  std::mt19937 random(5);
  std::vector<tc::Comment> comments(count);
  for (std::size_t i = 0; i < count; ++i) {
    tc::Comment& comment = comments[i];
    for (std::size_t n = random() % 4; n > 0; --n)
      comment.text += Planted::letter(random() % 2) + std::to_string(random() % 5) + ' ';
    comment.numeric_id = i % 7 == 0;
    comment.id = std::to_string(i + 1);
    comment.article_id = std::to_string(random() % 9);
    comment.generated = random() % 3 == 0;
    if (i % 3 != 0) comment.tags = {"all", i % 2 == 0 ? "even" : "odd"};
    if (i % 4 != 0) comment.date = tc::Date(std::chrono::days(random() % 10));
  }
  return comments;
}

tc::IndexSummary write_shard(const tc::Team& team, const std::filesystem::path& folder,
                             std::span<const tc::Comment> all, const ShardSizes& sizes) {
  std::size_t first = 0;
  for (std::size_t rank = 0; rank < team.rank(); ++rank) first += sizes[rank];
  const auto model = stored_model();
  tc::ShardWriter writer(model, folder, team);
  for (const tc::Comment& comment : all.subspan(first, sizes[team.rank()])) writer.add(comment);
  return writer.finish();
}

std::vector<tc::IndexSummary> write_shards(const std::filesystem::path& folder,
                                           std::span<const tc::Comment> all,
                                           const ShardSizes& sizes) {
  return support::on_ranks(
      sizes.size(), [&](const tc::Team& team) { return write_shard(team, folder, all, sizes); });
}

template <class Commenter>
ShardAnswers answers_to_every_option(Commenter& commenter) {
  const std::vector<tc::Article> articles{
      {"a1", "a2 b3", "1"}, {"", "b0", "2"}, {"unknown"}, {"a0 a1 a2", "a3 a4 b1"}};
  const auto rare = [](const tc::Comment& comment) { return comment.id.ends_with("77"); };
  ShardAnswers answers;
  for (const tc::Scorer scorer : commenter.model().scorers()) {
    for (tc::SuggestOptions options : std::initializer_list<tc::SuggestOptions>{
             {.count = 400, .max_per_article = 400, .keep_near_copies = true},
             {.count = 400},
             {.count = 3, .by_article = 4},
             {.explain = true},
             {.filter = {.tags = {"odd"}, .since = tc::Date(std::chrono::days(4))}},
             {.filter = {.blocked = {"a1", "b0"}, .min_score = 0.1F, .exclude_own = true}},
             {.filter = {.predicate = rare}},
             {.diversity = 0.4F},
             {.count = 12, .max_per_article = 1}}) {
      options.scorer = scorer;
      answers.push_back(commenter.suggest_each(articles, options));
    }
  }
  return answers;
}

/// Every rank must throw an `E` that holds `fragment`.
template <class E, class Work>
void check_all_ranks_fail(std::size_t ranks, const std::string& fragment, const Work& work) {
  const auto said = support::on_ranks(
      ranks, [&](const tc::Team& team) { return message_of<E>([&] { work(team); }); });
  for (const std::string& message : said) {
    INFO(message);
    CHECK(message.find(fragment) != std::string::npos);
  }
}

ShardSizes shards_of(const std::filesystem::path& index) {
  ShardSizes shards;
  const tc::detail::StoredIndex stored(index);
  for (const auto& part : stored.contents.parts) shards.push_back(part.shard);
  return shards;
}

std::filesystem::path file_of_shard(const std::filesystem::path& index, std::size_t part) {
  return tc::detail::StoredIndex(index).contents.parts.at(part).segment->file().source();
}

}  // namespace

TEST_CASE("shards answer as one index does, on any number of ranks", "[shards]") {
  const Scratch scratch;
  const std::vector<tc::Comment> comments = tying_comments(1500);
  const tc::Commenter whole(stored_model(), comments);
  const ShardAnswers expected = answers_to_every_option(whole);
  const auto& longest = expected[0][0].hits;
  REQUIRE(std::ranges::adjacent_find(longest, {}, &tc::Suggestion::score) != longest.end());

  const auto [sizes, ranks] = GENERATE(table<ShardSizes, std::size_t>(
      {{{750, 750}, 2}, {{0, 1100, 1, 399}, 4}, {{300, 600, 600}, 2}, {{1500}, 3}}));
  CAPTURE(sizes, ranks);
  for (const tc::IndexSummary& summary : write_shards(scratch / "index", comments, sizes)) {
    CHECK(summary.comments == 1500);
    CHECK(std::cmp_equal(summary.blanks, std::ranges::count(comments, "", &tc::Comment::text)));
  }
  const auto in_one_process = tc::Commenter::open(stored_model(), scratch / "index");
  CHECK((answers_to_every_option(in_one_process) == expected));
  for (const ShardAnswers& found : support::on_ranks(ranks, [&](const tc::Team& team) {
         tc::ShardedCommenter commenter(stored_model(), scratch / "index", team);
         return answers_to_every_option(commenter);
       }))
    CHECK((found == expected));
}

TEST_CASE("a rank maps only its own segments", "[shards]") {
  const Scratch scratch;
  write_shards(scratch / "index", tying_comments(400), {100, 100, 100, 100});
  const auto held = [&](std::size_t ranks) {
    return support::on_ranks(ranks, [&](const tc::Team& team) {
      const auto model = stored_model();
      return tc::detail::IndexShare(model.device(), scratch / "index",
                                    tc::detail::fingerprint(model), team)
          .now()
          .rows();
    });
  };
  CHECK(held(2) == ShardSizes{200, 200});
  CHECK(held(5) == ShardSizes{100, 100, 100, 100, 0});
  CHECK(tc::detail::cut_evenly(ShardSizes{9, 1, 1, 1, 5, 4, 4}, 3) == ShardSizes{0, 1, 5, 7});
  CHECK(tc::detail::cut_evenly({}, 2) == ShardSizes{0, 0, 0});
}

TEST_CASE("ranks see each change to their index, and changes keep its shards", "[shards]") {
  const Scratch scratch;
  const std::vector<tc::Comment> comments = tying_comments(90);
  write_shards(scratch / "index", comments, {30, 30, 30});
  const auto change = [](tc::Commenter& commenter, int turn) {
    if (turn == 0) commenter.remove(std::array<std::string, 3>{"2", "33", "89"});
    if (turn == 1) commenter.add(std::vector<tc::Comment>(1, {"3", "a1 a2 b3 b3"}));
    if (turn == 2) commenter.add(Planted(40).comments());
    if (turn == 3) commenter.compact();
  };
  tc::Commenter whole(stored_model(), comments);
  tc::Commenter writer = tc::Commenter::open(stored_model(), scratch / "index");
  using Seen = std::vector<std::pair<std::size_t, tc::Suggestions>>;
  const tc::Article article{"a1 a2", "b3"};
  Seen expected;
  for (int turn = 0; turn < 4; ++turn) {
    change(whole, turn);
    expected.emplace_back(whole.size(), whole.suggest(article, {.count = 200}));
  }
  for (const Seen& found : support::on_ranks(3, [&](const tc::Team& team) {
         tc::ShardedCommenter commenter(stored_model(), scratch / "index", team);
         Seen seen;
         for (int turn = 0; turn < 4; ++turn) {
           if (team.leads()) change(writer, turn);
           const std::size_t size = commenter.size();
           seen.emplace_back(size, commenter.suggest(article, {.count = 200}));
         }
         return seen;
       }))
    CHECK((found == expected));
  CHECK(shards_of(scratch / "index") == ShardSizes{0, 1, 2});
}

TEST_CASE("shards that cannot be finished leave the older index, and nothing else", "[shards]") {
  const Scratch scratch;
  const auto index = scratch / "index";
  write_shards(index, tying_comments(20), {10, 10});
  const auto before = folder_bytes(index);
  std::vector<tc::Comment> comments = tying_comments(60);
  comments[5].id = comments[55].id = "twin";
  const auto write = [&](const tc::Team& team) {
    write_shard(team, index, comments, {20, 20, 20});
  };
  check_all_ranks_fail<tc::InputError>(3, "the comment id 'twin' is used twice", write);
  check_all_ranks_fail<tc::InputError>(2, "the new index would hold 9", [&](const tc::Team& team) {
    write_shard(team, index, comments, {4, 5});
  });
  CHECK((folder_bytes(index) == before));

  const auto model = stored_model();
  const tc::IndexWriter other(model, index);
  check_all_ranks_fail<tc::FileError>(3, "another process is writing", write);
}

TEST_CASE("a comment with no id is held once, whichever ranks are given it", "[shards]") {
  const Scratch scratch;
  std::vector<tc::Comment> comments = tying_comments(400);
  for (tc::Comment& comment : comments)
    comment = {.text = comment.text, .article_id = comment.article_id};
  comments.push_back(comments[0]);
  tc::Commenter whole(stored_model(), {});
  const tc::IndexSummary expected = whole.add(comments);
  REQUIRE(expected.repeats > 100);
  whole.save(scratch / "whole");
  for (const auto& summary : write_shards(scratch / "index", comments, {10, 140, 250, 1})) {
    CHECK(std::tuple(summary.comments, summary.repeats, summary.blanks) ==
          std::tuple(expected.comments, expected.repeats, expected.blanks));
  }
  CHECK((comments_of(scratch / "index") == comments_of(scratch / "whole")));
}

TEST_CASE("a reindex keeps the shards, and ranks with the older model go on", "[shards]") {
  const Scratch scratch;
  const auto index = scratch / "index";
  write_shards(index, marked_comments(60), {20, 20, 20});
  const tc::Article article{"a1 b2"};
  auto expected = tc::Commenter::open(stored_model(), index).suggest(article, {.count = 60});
  const std::array gone{expected.hits.at(0).id};
  expected.hits.erase(expected.hits.begin());
  for (const auto& found : support::on_ranks(2, [&](const tc::Team& team) {
         tc::ShardedCommenter commenter(stored_model(), index, team);
         if (team.leads()) {
           tc::reindex(other_stored_model(), index);
           tc::remove_comments(index, gone);
         }
         return std::tuple{commenter.is_superseded(), commenter.size(),
                           commenter.suggest(article, {.count = 60})};
       }))
    CHECK((found == std::tuple(true, std::size_t{59}, expected)));
  CHECK(shards_of(index) == ShardSizes{0, 1, 2});
}

TEST_CASE("an error of any kind on one rank reaches all", "[shards]") {
  check_all_ranks_fail<std::runtime_error>(3, "too far", [](const tc::Team& team) {
    tc::detail::together(team, [&] {
      if (team.rank() == 1) throw std::range_error("too far");
    });
  });
}

TEST_CASE("ranks that differ in their model or their folder write nothing", "[shards]") {
  const Scratch scratch;
  const std::array models{stored_model(), tc::load_model(tc::Cpu<float>(), stored_file("bm25"))};
  check_all_ranks_fail<tc::ArgumentError>(2, "rank 1 has another model", [&](const tc::Team& team) {
    const tc::ShardWriter writer(models.at(team.rank()), scratch / "index", team);
  });
  check_all_ranks_fail<tc::FileError>(2, "rank 1 cannot find it", [&](const tc::Team& team) {
    const tc::ShardWriter writer(models[0], scratch / (team.leads() ? "index" : "other"), team);
  });
  CHECK_FALSE(std::filesystem::exists(scratch / "index"));

  write_shards(scratch / "index", tying_comments(20), {10, 10});
  check_all_ranks_fail<tc::FileError>(2, "another model", [&](const tc::Team& team) {
    const tc::ShardedCommenter commenter(
        tc::load_model(tc::Cpu<float>(), stored_file(team.leads() ? "nvtm" : "bm25")),
        scratch / "index", team);
  });
}

TEST_CASE("a missing, foreign or damaged shard is refused by name", "[shards]") {
  const Scratch scratch;
  const auto index = scratch / "index";
  write_shards(index, tying_comments(6000), {3000, 3000});
  write_shards(scratch / "other", tying_comments(10), {5, 5});
  const auto file = file_of_shard(index, 1);
  const auto check_refused = [&](const std::string& cause) {
    check_all_ranks_fail<tc::FileError>(2, cause, [&](const tc::Team& team) {
      tc::ShardedCommenter(stored_model(), index, team).suggest({"a1"});
    });
    CHECK_FAILS(tc::FileError, cause, tc::Commenter::open(stored_model(), index).suggest({"a1"}));
  };
  std::string bytes = read_bytes(file);
  bytes.replace(70'000, bytes.size() - 71'000, bytes.size() - 71'000, 'x');
  write_bytes(file, bytes);
  check_refused(file.string() + ": the file is damaged");
  write_bytes(file, read_bytes(file_of_shard(scratch / "other", 1)));
  check_refused("shard 1: " + file.string() + ": the file is damaged: it does not match");
  std::filesystem::remove(file);
  check_refused("shard 1: " + file.string() + ": cannot open");
}

TEST_CASE("saving again keeps a segment's file, unless it is damaged", "[shards]") {
  const Scratch scratch;
  const tc::Commenter commenter(stored_model(), tying_comments(20));
  commenter.save(scratch / "index");
  const auto file = file_of_shard(scratch / "index", 0);
  std::filesystem::create_hard_link(file, scratch / "link");
  commenter.save(scratch / "index");
  CHECK(std::filesystem::equivalent(file, scratch / "link"));
  const std::string sound = read_bytes(file);
  write_bytes(file, std::string(sound.size(), 'x'));
  CHECK_FAILS(tc::InputError, "is damaged", commenter.save(scratch / "index"));
  commenter.save(scratch / "index", {.force = true});
  CHECK((read_bytes(file) == sound));
}

TEST_CASE("runs of vectors give the hits of the whole pool, ties included", "[shards]") {
  std::mt19937 random(3);
  tc::Matrix<float> vectors(500, 3);
  for (float& value : vectors.view().elements()) value = static_cast<float>(random() % 3);
  const tc::MatrixView<const float> pool = vectors.view();
  const ShardSizes starts{0, 3, 3, 380, 500};
  const auto own_rows = [&](const tc::Team& team) {
    const std::size_t first = starts[team.rank()];
    return tc::VectorIndex(tc::Cpu<float>(), pool.slice(first, starts[team.rank() + 1] - first));
  };
  const tc::SearchOptions options{.k = GENERATE(std::size_t{1}, std::size_t{40}, std::size_t{900})};
  const auto expected = tc::VectorIndex(tc::Cpu<float>(), pool).search(pool.slice(0, 9), options);
  for (const auto& found : support::on_ranks(4, [&](const tc::Team& team) {
         return tc::search_shards(team, own_rows(team), pool.slice(0, 9), options);
       }))
    CHECK((found == expected));
  check_all_ranks_fail<tc::ArgumentError>(4, "different queries", [&](const tc::Team& team) {
    tc::search_shards(team, own_rows(team), pool.slice(0, 1 + team.rank()));
  });
}
