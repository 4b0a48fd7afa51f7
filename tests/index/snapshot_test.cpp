#include "topiccomment/index/snapshot.hpp"

#include "support/test.hpp"
#include "topiccomment/cpu/cpu.hpp"
#include "topiccomment/eval/selftest/score_cases.hpp"

using namespace tc::detail;

namespace {

using CpuSnapshot = Snapshot<tc::Cpu<float>>;

/// Odd rows have a tag.
IndexPart part_of(const EncodedRows& encoded, const std::vector<std::string>& texts = {}) {
  SegmentRows rows(keep_in_memory);
  rows.scored.add(encoded);
  for (std::size_t r = 0; r < encoded.size(); ++r) {
    rows.add({.id = std::to_string(r),
              .text = texts.empty() ? std::to_string(r) : texts[r],
              .tags = std::vector<std::string>(r % 2, "odd")});
  }
  ThreadPool caller(1);
  return std::move(rows).finish(caller);
}

EncodedRows named_rows(std::size_t count, std::uint64_t seed) {
  EncodedRows rows = sample_rows({.segments = {}, .thread_rows = 5}, count, tc::Random(seed));
  rows.dense_parts = {{"first", 3}, {"second", 7}};
  return rows;
}

std::vector<std::size_t> allowed_by(const MaskedRows& part) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < part.segment->size(); ++row) {
    if (!part.mask || part.mask->allows(row)) rows.push_back(row);
  }
  return rows;
}

}  // namespace

TEST_CASE("an index keeps parts of any name, and merges only like ones", "[index]") {
  const EncodedRows rows = named_rows(700, 1);
  IndexContents contents{{{part_of(rows), part_of(named_rows(90, 2))}}};
  contents.parts[0].removed = {5};
  const std::array queries{sample_query({.segments = {}}, 0)};
  const auto scores = [&] {
    const CpuSnapshot snapshot(tc::Cpu<float>(), contents);
    const HitLists found = snapshot.search({snapshot.scope({}), queries, 800});
    std::vector<float> all;
    for (const tc::Hit& hit : found.front()) all.push_back(hit.score);
    return all;
  };
  const std::vector<float> before = scores();
  CHECK(before.size() > 700);
  contents.compact(keep_in_memory);
  REQUIRE(contents.parts.size() == 1);
  CHECK(scores() == before);
  CHECK((contents.parts[0].segment->scored_rows().dense_parts == rows.dense_parts));

  const CpuSnapshot snapshot(tc::Cpu<float>(), contents);
  for (const Query& unfit : {Query{.bias = "other"}, Query{.dense = {1, 2}}}) {
    CHECK_FAILS(tc::FileError, "do not fit the model",
                snapshot.search({snapshot.scope({}), {&unfit, 1}, 1}));
  }
  EncodedRows other = named_rows(9, 3);
  other.biases["other"].resize(9);
  contents.parts.push_back(part_of(other));
  CHECK_FAILS(tc::FileError, "do not fit the others", contents.compact(keep_in_memory));
}

TEST_CASE("a mask is made once, and again only for a segment whose removals change", "[index]") {
  IndexContents contents{{{part_of(named_rows(6, 1)), part_of(named_rows(6, 2))}}};
  contents.parts[1].removed = {1};
  const RowFilter odd{.tags = {"ODD"}};
  const CpuSnapshot first(tc::Cpu<float>(), contents);
  CHECK(first.scope({})[0].mask == nullptr);
  const SearchScope scope = first.scope(odd);
  CHECK(allowed_by(scope[1]) == std::vector<std::size_t>{3, 5});
  CHECK(first.scope(odd)[1].mask == scope[1].mask);

  contents.parts[1].removed = {3};
  const CpuSnapshot second(tc::Cpu<float>(), contents, &first);
  CHECK(second.scope(odd)[0].mask == scope[0].mask);
  CHECK(second.scope(odd)[1].segment == scope[1].segment);
  CHECK(allowed_by(second.scope(odd)[1]) == std::vector<std::size_t>{1, 5});
  CHECK(allowed_by(first.scope(odd)[1]) == std::vector<std::size_t>{3, 5});
}

TEST_CASE("of rows with one thread, the same letters and one score, the first that passes stays",
          "[index]") {
  EncodedRows rows{std::vector<TermVector>(7, {{1, 1}}), tc::Matrix<float>(7, 0)};
  rows.terms[6] = {{2, 1}};
  rows.threads = {{1}, {1}, {1}, {1}, {2}, {2}, {1}};
  IndexPart part = part_of(rows, {"a b", "A  b!", "ab", "b a", "a b", "a b", "a b"});
  const auto distinct = [&](std::vector<std::size_t> removed, std::vector<std::string> tags) {
    part.removed = std::move(removed);
    const CpuSnapshot snapshot(tc::Cpu<float>(), IndexContents{{{part}}});
    return allowed_by(snapshot.scope({.tags = std::move(tags), .distinct = true})[0]);
  };
  CHECK(distinct({}, {}) == std::vector<std::size_t>{0, 3, 4, 6});
  CHECK(distinct({0, 1}, {}) == std::vector<std::size_t>{2, 3, 4, 6});
  CHECK(distinct({}, {"odd"}) == std::vector<std::size_t>{1, 3, 5});
}

TEST_CASE("arrays of the score that would be read out of bounds are noticed", "[index]") {
  const ScoredRows good = part_of(named_rows(900, 1)).segment->scored_rows();
  const auto holds = [](const ScoredRows& stored) {
    return is_consistent(stored.rows) && is_consistent(stored.screens, stored.rows) &&
           is_consistent(stored.threads, stored.rows);
  };
  REQUIRE(holds(good));
  ScoredRows cut = good;
  const auto shorten = [&](std::string_view name, auto& array) {
    if (name == "terms.tile_starts") return;  // any number of lists may count as long
    INFO(name);
    --array.rows;
    CHECK_FALSE(holds(cut));
    ++array.rows;
  };
  for_each_array(cut.rows, cut.screens, shorten);
  for_each_array(cut.threads, shorten);
}
