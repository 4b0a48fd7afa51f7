// Solution to lesson 12.
//
// The bound allows every comment a perfect cosine. With w = 1 that allowance alone is about as
// large as the threshold, so far more comments must be scored. The hits are still exact: a loose
// bound costs only time. This is why the library keeps codes for the vectors too.
//
// With half of each weight, the sum is no longer a bound. Fewer comments are scored, but some of
// those that are passed over were hits. `comment --recall` makes such a trade on purpose, and
// measures what it loses.

#define main run_lesson
#include "../12_default_search.cpp"
#undef main

Outcome report(const char* name, const Texts& texts, const InvertedIndex& lists) {
  const Outcome outcome = ask_all(texts, lists);
  std::printf("%-14s scored %5.1f%%, and the hits are %s\n", name, 100 * outcome.share_scored,
              outcome.same_hits ? "right" : "wrong");
  return outcome;
}

int main(int argc, char** argv) try {
  const std::string folder = course::sample_folder(argc, argv);
  const course::Sample sample(folder);
  const auto comments = tc::read_corpus(folder + "/comments.jsonl").comments;
  const auto commenter = tc::Commenter::train({}, comments, {.hidden = 32, .epochs = 10});
  const Texts texts{sample, commenter.model().embed(sample.texts())};
  InvertedIndex lists = invert(sample);
  const Outcome usual = report("w = 0.1", texts, lists);
  const Outcome heavy = report("w = 1", {sample, texts.vectors, 1}, lists);
  for (auto& list : lists) {
    for (Posting& posting : list) posting.weight /= 2;
  }
  const Outcome halved = report("half weights", texts, lists);

  course::Claims claims;
  claims.check(heavy.same_hits && heavy.share_scored > 3 * usual.share_scored,
               "a loose bound costs time, and no hit");
  claims.check(!halved.bound_held && !halved.same_hits, "a bound that is too low loses hits");
  claims.check(halved.share_scored < usual.share_scored, "which is quicker");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
