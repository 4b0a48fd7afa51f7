// Lesson 11. The library inside a threaded program.
//
// A Commenter wraps up the course so far: the model of lesson 6, an exact search like lesson 7's,
// and a score for shared words, which lesson 12 opens up. This is a news site in small. Some
// threads answer readers while a moderator adds and removes comments, and the program takes no lock
// of its own.

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <future>
#include <string>
#include <topiccomment/commenter/commenter.hpp>
#include <topiccomment/io/corpus_builder.hpp>
#include <vector>

#include "claims.hpp"

namespace tc = topiccomment;

// The library never prints, exits or handles a signal. It reports through callbacks, on the thread
// that called it, and stops when one says so.
bool stops_when_asked(const tc::Corpus& corpus) {
  std::atomic<bool> shutting_down = false;
  const tc::Callbacks callbacks{
      .on_progress = [&](const tc::Progress&) { return !shutting_down; },
      // In a server, a signal handler or another thread would set the flag.
      .on_epoch = [&](const tc::EpochReport& report) { shutting_down = report.epoch >= 2; }};
  try {
    tc::Commenter::train(corpus.articles, corpus.comments, {.hidden = 32}, tc::Cpu(), callbacks);
  } catch (const tc::Cancelled& stop) {  // one of tc::Error's subclasses
    std::printf("%s\n", stop.what());
    return true;
  }
  return false;
}

// An update builds a new list of the index's segments, which never change, and swaps it in. A
// search keeps the list that it began with. So it does not wait, and sees all of an update or none.
void serve(tc::Commenter& commenter, const tc::Article& article, course::Claims& claims) {
  const std::vector<tc::Comment> late{
      {.id = "late-1", .text = "My first focaccia stuck to the tin.", .tags = {"late"}},
      {.id = "late-2", .text = "Focaccia wants more oil than you think.", .tags = {"late"}}};
  const std::vector<std::string> late_ids{"late-1", "late-2"};
  const auto late_hits = [&] {
    return commenter.suggest(article, {.filter = {.tags = {"late"}}}).hits.size();
  };

  std::atomic<int> saw[3] = {};  // how many searches found 0, 1 and 2 of them
  std::vector<std::future<void>> readers;
  for (int reader = 0; reader < 3; ++reader) {
    readers.push_back(std::async(std::launch::async, [&] {
      for (int request = 0; request < 300; ++request) ++saw[late_hits()];
    }));
  }

  bool seen_at_once = true;
  for (int round = 0; round < 50; ++round) {
    commenter.add(late);
    seen_at_once &= late_hits() == 2;
    commenter.remove(late_ids);
    seen_at_once &= late_hits() == 0;
  }
  for (auto& reader : readers) reader.get();  // passes on anything that a reader threw

  std::printf("\nsearches that saw neither late comment: %d, one: %d, both: %d\n", saw[0].load(),
              saw[1].load(), saw[2].load());
  claims.check(saw[1] == 0, "no search saw half of an update");
  claims.check(seen_at_once, "a search that starts after an update sees it");
}

int main(int argc, char** argv) try {
  const std::string folder = argc > 1 ? argv[1] : "examples/sample";
  const tc::Corpus corpus{tc::read_corpus(folder + "/articles.jsonl").articles,
                          tc::read_corpus(folder + "/comments.jsonl").comments};
  const tc::Article article = tc::read_corpus(folder + "/unseen.jsonl").articles.at(0);
  course::Claims claims;
  claims.check(stops_when_asked(corpus), "training stops when it is asked to");

  // The device owns the only threads that the library starts. Cpu(4) spreads one call over four,
  // which suits training. A server has its own threads, one a request, and Cpu(1) suits that.
  const auto train = [&](std::size_t threads) {
    return tc::Commenter::train(corpus.articles, corpus.comments,
                                {.topics = 16, .hidden = 32, .epochs = 10}, tc::Cpu(threads));
  };
  tc::Commenter commenter = train(1);
  const tc::Suggestions found = commenter.suggest(article, {.count = 3, .explain = true});
  std::printf("\n%s\n", article.title.c_str());
  for (const tc::Suggestion& hit : found) {
    std::printf("  %.2f  %s\n        shares:", hit.score, hit.text.c_str());
    for (const std::string& word : hit.why.words) std::printf(" %s", word.c_str());
    std::printf("\n");
  }
  // Work is cut into tiles whose edges ignore the thread count, so every sum keeps its order.
  claims.check(
      found.hits.size() == 3 && train(4).suggest(article, {.count = 3, .explain = true}) == found,
      "four threads give the same scores as one, bit for bit");

  serve(commenter, article, claims);
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: add the two late comments in two calls, and see how often a reader catches one alone. Then
// save() the Commenter, and open() its folder twice, as two processes would. When does one see
// what the other adds? docs/live-site.md says what to expect.
